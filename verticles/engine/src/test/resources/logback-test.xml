<configuration>
  <appender name="err" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %level %logger{0}: %message%n</pattern>
    </encoder>
  </appender>
  <!-- Vert.x warns, with a stack trace, of a pause and of each message for a peer that has died. -->
  <logger name="io.vertx.core.impl.BlockedThreadChecker" level="ERROR"/>
  <logger name="io.vertx.core.eventbus.impl.clustered" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="err"/>
  </root>
</configuration>
