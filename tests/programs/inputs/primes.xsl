<xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output indent="yes"/>
  <xsl:template name="main">
    <xsl:variable name="numbers">
      <xsl:for-each select="2 to 30000">
        <xsl:variable name="n" select="."/>
        <number value="{$n}" prime="{every $d in 2 to 173 satisfies $d = $n or $n mod $d != 0}"/>
      </xsl:for-each>
    </xsl:variable>
    <primes>
      <xsl:for-each-group select="$numbers/number[@prime = 'true']" group-by="replace(@value, '.*(.)$', '$1')">
        <xsl:sort select="current-grouping-key()"/>
        <ending digit="{current-grouping-key()}" count="{format-integer(count(current-group()), 'w')}" mean="{avg(current-group()/@value)}"/>
      </xsl:for-each-group>
    </primes>
  </xsl:template>
</xsl:stylesheet>
