package dev.filbert.web;

import static dev.filbert.web.ApiTest.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.FilbertOptions;
import dev.filbert.host.program.ProgramFiles;
import dev.filbert.web.testing.Site;
import dev.filbert.web.testing.Site.Reply;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UploadsTest {
  private static final int LIMIT = 20_000;
  private static final String SOURCE =
      """
      import dev.filbert.*;
      import io.vertx.core.Future;
      import io.vertx.core.json.JsonObject;
      public class Squares implements Program {
        record Square(long side, long area) {}
        public Future<?> execute(Run run, JsonObject args) {
          return run.range(2, 4).map(n -> new Square(n, n * n)).collect();
        }
      }
      """;
  private static final String SQUARES =
      "{\"result\":[{\"side\":2,\"area\":4},{\"side\":3,\"area\":9}]}";

  @TempDir static Path work;
  private static Site site;

  @BeforeAll
  static void start() {
    site =
        Site.start(
            new FilbertOptions()
                .setMaster("local[2]")
                .set("work-dir", work.toString())
                .set("web.max-upload-size", LIMIT));
  }

  @AfterAll
  static void stopAndLeaveNoFile() {
    site.close();
    // The last run lets go of its upload a moment after its end.
    Awaitility.await().untilAsserted(() -> assertThat(work).isEmptyDirectory());
  }

  @Test
  void sourceIsCompiledAndRunOverHttpButNeverOverTheBus() {
    Reply upload = site.post("/uploads", SOURCE);
    new ApiSchema(site.get("/openapi.json").json()).check("post", "/uploads", upload);
    JsonObject body = JsonObject.of("upload", upload.json().getString("upload"));

    assertThat(resultOf(body).text()).isEqualTo(SQUARES);
    assertThatThrownBy(
            () ->
                site.filbert()
                    .vertx()
                    .eventBus()
                    .request("filbert.runs.submit", body.put("program", "Squares"))
                    .await())
        .hasMessageContaining("only registered programs");
    assertThat(site.get("/programs").text()).doesNotContain("Squares");
  }

  @Test
  void jarsRunAndTheOldestMakeRoomForNewOnes(@TempDir Path folder) throws IOException {
    Path jar =
        ProgramFiles.compile(Files.writeString(folder.resolve("Squares.java"), SOURCE), folder);
    List<String> uploads = new ArrayList<>();
    for (long sent = 0; sent < 5 * LIMIT; sent += Files.size(jar)) {
      uploads.add(
          Site.send(site.request("/uploads?name=app.jar").POST(BodyPublishers.ofFile(jar)))
              .json()
              .getString("upload"));
    }
    String last = uploads.get(uploads.size() - 1);

    assertThat(resultOf(JsonObject.of("upload", last, "program", "Squares")).text())
        .isEqualTo(SQUARES);
    assertProblem(
        site.post("/runs", JsonObject.of("upload", last, "program", "Cubes")),
        400,
        "It has: Squares");
    assertProblem(
        site.post("/runs", JsonObject.of("upload", uploads.get(0))), 404, "upload it again");
  }

  @Test
  void badUploadsAreRefused() {
    assertProblem(
        site.post("/uploads?name=Squares.java", SOURCE.replace("n * n", "n *")),
        400,
        "Squares.java:7");
    assertProblem(
        site.post("/uploads?name=Plain.java", "class Plain {}"),
        400,
        "implements dev.filbert.Program");
    assertProblem(site.post("/uploads?name=../Squares.java", SOURCE), 400, "without its folder");
    assertProblem(site.post("/uploads?name=app.jar", "PK and then nothing"), 400, "as a jar");
    assertProblem(
        Site.send(
            site.request("/uploads")
                .POST(
                    BodyPublishers.ofInputStream(
                        () -> new ByteArrayInputStream(new byte[LIMIT + 1])))),
        413,
        "web.max-upload-size");
  }

  @Test
  void aDeclaredSizeOverTheLimitIsRefusedBeforeTheBodyIsSent() {
    assertThat(
            RawHttp.status(
                site.port(),
                "POST /api/v1/uploads HTTP/1.1",
                "Host: localhost",
                "Authorization: Bearer " + site.token(),
                "Content-Length: " + ((512L << 20) + 1)))
        .isEqualTo(413);
  }

  private static Reply resultOf(JsonObject submission) {
    return site.get(
        "/runs/" + site.post("/runs", submission).json().getString("id") + "/result?wait=1m");
  }
}
