<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>sample</artifactId>
  <version>1.0</version>
  <packaging>pom</packaging>
  <name>${project.groupId} on ${flavour}</name>
  <profiles>
    <profile>
      <activation><jdk>17</jdk></activation>
      <properties><flavour>seventeen</flavour></properties>
    </profile>
  </profiles>
</project>
