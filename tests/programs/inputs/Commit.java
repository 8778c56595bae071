import java.io.File;
import java.nio.file.*;
import org.eclipse.jgit.api.Git;
import org.eclipse.jgit.lib.PersonIdent;

/** Makes a repository with JGit, commits to it, packs it and reads it back. */
public class Commit {
    public static void main(String[] args) throws Exception {
        PersonIdent author = new PersonIdent("Duke", "duke@example.org", 0, 0);
        try (Git git = Git.init().setDirectory(new File("repository")).call()) {
            for (int i = 0; i < 60; i++) {
                Files.writeString(Path.of("repository", "file" + i % 5), ("line " + i + "\n").repeat(i * 20), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
                git.add().addFilepattern(".").call();
                git.commit().setAuthor(author).setCommitter(author).setMessage("change " + i).call();
            }
            System.out.println(git.gc().call().get("numberOfPackedObjects"));
            System.out.println(git.log().call().iterator().next().name());
            System.out.println(git.blame().setFilePath("file3").call().getSourceCommit(2000).getShortMessage());
        }
    }
}
