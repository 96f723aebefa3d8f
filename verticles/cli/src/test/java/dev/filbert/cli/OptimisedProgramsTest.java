package dev.filbert.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OptimisedProgramsTest {
  @RegisterExtension final Shell shell = new Shell();

  @Test
  void aSourceFileAJarAndAnUploadArePruned() throws Exception {
    Path shops = shell.write("shops.csv", "id,town,owner\n1,Ely,Ada\n2,Rye,Zoe\n");
    String input = "input=" + shops;
    Child node = shell.node();

    for (Child.Ending ending :
        List.of(
            shell.run("run", shell.source("Towns"), input),
            shell.run("run", shell.jar("Towns"), input),
            shell.run("submit", shell.source("Towns"), input, "--url", node.url()))) {
      assertThat(ending.quietOutput())
          .contains("[Rye]", "reads 2 of 3 columns [id, town]", "id > 1");
    }
  }
}
