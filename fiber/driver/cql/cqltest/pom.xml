<!-- Names the Cassandra that the tests start. .ci/run shows how Maven fetches its jars. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>pdrun</groupId>
  <artifactId>cqltest</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.cassandra</groupId>
      <artifactId>cassandra-all</artifactId>
      <version>5.0.9</version>
    </dependency>
  </dependencies>
</project>
