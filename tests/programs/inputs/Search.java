import java.nio.file.*;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.*;
import org.apache.lucene.store.*;

/** Indexes each line of the files with Lucene, and searches them. */
public class Search {
    public static void main(String[] files) throws Exception {
        Directory directory = new MMapDirectory(Path.of("index"));
        try (IndexWriter writer = new IndexWriter(directory, new IndexWriterConfig(new StandardAnalyzer()).setMaxBufferedDocs(20_000))) {
            for (int copy = 0; copy < 30; copy++) {
                for (String file : files) {
                    for (String line : Files.readAllLines(Path.of(file))) {
                        Document document = new Document();
                        document.add(new TextField("text", line + " copy" + copy, Field.Store.YES));
                        writer.addDocument(document);
                    }
                }
            }
            writer.forceMerge(1);
        }
        IndexSearcher searcher = new IndexSearcher(DirectoryReader.open(directory));
        for (String text : new String[] {"return AND long", "\"static int\"", "strng~2", "/ch.*um/", "a* -int +copy7"}) {
            Query query = new QueryParser("text", new StandardAnalyzer()).parse(text);
            System.out.println(query + " " + searcher.count(query) + " " + searcher.search(query, 1).scoreDocs[0].score);
        }
    }
}
