<project default="report">
  <target name="compile">
    <mkdir dir="classes"/>
    <javac srcdir="${sources}" destdir="classes" excludes="**/Libraries.java" includeantruntime="false" encoding="UTF-8" nowarn="true"/>
  </target>
  <target name="report" depends="compile">
    <jar destfile="all.jar" basedir="classes"/>
    <tar destfile="all.tar.bz2" compression="bzip2"><zipfileset src="all.jar" excludes="META-INF/**"/></tar>
    <untar src="all.tar.bz2" dest="report/unpacked" compression="bzip2"/>
    <checksum todir="report/sums" algorithm="SHA-1"><fileset dir="classes"/></checksum>
    <copy todir="report/renamed"><fileset dir="${sources}" includes="**/*.java"/></copy>
    <replaceregexp match="\b(int|long)\b" replace="\1_t" flags="g"><fileset dir="report/renamed"/></replaceregexp>
  </target>
</project>
