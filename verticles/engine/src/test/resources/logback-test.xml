<configuration>
  <appender name="err" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %level %logger{0}: %message%n</pattern>
    </encoder>
  </appender>
  <root level="WARN">
    <appender-ref ref="err"/>
  </root>
</configuration>
