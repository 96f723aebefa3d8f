<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: whoever imports this must not inherit the versions of Filbert's own build. -->
  <groupId>dev.filbert</groupId>
  <artifactId>filbert-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <description>Matching versions of Filbert's libraries.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.filbert</groupId>
        <artifactId>filbert-engine</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.filbert</groupId>
        <artifactId>filbert-formats</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.filbert</groupId>
        <artifactId>filbert-s3</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.filbert</groupId>
        <artifactId>filbert-delta</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.filbert</groupId>
        <artifactId>filbert-jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.filbert</groupId>
        <artifactId>filbert-web</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.2.0</version>
      </plugin>
    </plugins>
  </build>
</project>
