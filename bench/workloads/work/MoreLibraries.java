package work;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.ListValue;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.LexerInterpreter;
import org.antlr.v4.runtime.ParserInterpreter;
import org.antlr.v4.tool.Grammar;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.digests.SHA3Digest;
import org.bouncycastle.crypto.engines.AESEngine;
import org.bouncycastle.crypto.modes.GCMBlockCipher;
import org.bouncycastle.crypto.params.AEADParameters;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.mozilla.javascript.Context;
import org.mozilla.javascript.Function;
import org.mozilla.javascript.Scriptable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.stringtemplate.v4.STGroup;
import org.stringtemplate.v4.STGroupString;

/**
 * Ten more third-party libraries, each of another kind, on generated orders; the size is the number
 * of orders. What a workload keeps between calls is in a class of its own, made on first use, so
 * that a process loads one library only. {@code bench/environment.py} lists the jars.
 */
public final class MoreLibraries {
    public static final int[] SIZES = {1000};

    /** Its fields are public for the libraries that read them by reflection. */
    public static final class Order {
        public int id;
        public String customer;
        public String note;
        public boolean paid;
        public int cents;
        public List<String> items = new ArrayList<>();
    }

    private static Order[] orders;

    private MoreLibraries() {}

    public static void setUp(int size, long seed) {
        Rng rng = new Rng(seed);
        Words words = new Words(rng, 4000);
        Words customers = new Words(rng, size / 10 + 1);
        orders = new Order[size];
        for (int id = 0; id < size; id++) {
            Order order = orders[id] = new Order();
            order.id = id;
            order.customer = customers.next();
            order.note = words.text(20 + rng.nextInt(100));
            order.paid = rng.nextInt(3) != 0;
            order.cents = rng.nextInt(100000);
            for (int left = 1 + rng.nextInt(5); left > 0; left--) {
                order.items.add(words.next());
            }
        }
    }

    /** The text that the function makes of each order, joined. */
    private static String joined(java.util.function.Function<Order, String> format) {
        StringBuilder text = new StringBuilder();
        for (Order order : orders) {
            text.append(format.apply(order));
        }
        return text.toString();
    }

    private static final class Sql {
        static final Connection DATABASE = open();

        static Connection open() {
            try {
                Connection database = new org.h2.Driver().connect("jdbc:h2:mem:", new Properties());
                database.createStatement().execute(
                        "create table orders(id int primary key, customer varchar, note varchar, cents int);"
                                + "create index on orders(customer)");
                database.setAutoCommit(false);
                return database;
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    /** Fills an indexed table, joins it with itself, groups, sorts and rolls back. */
    public static long h2Transaction() throws SQLException {
        try (PreparedStatement insert = Sql.DATABASE.prepareStatement("insert into orders values (?, ?, ?, ?)")) {
            for (Order order : orders) {
                insert.setInt(1, order.id);
                insert.setString(2, order.customer);
                insert.setString(3, order.note);
                insert.setInt(4, order.cents);
                insert.executeUpdate();
            }
        }
        long hash = 0;
        try (Statement query = Sql.DATABASE.createStatement();
                ResultSet rows = query.executeQuery(
                        "select a.customer, count(*), sum(b.cents) from orders a join orders b on b.id = a.id / 2"
                                + " where a.note like '%a%' group by a.customer order by 3 desc, 1")) {
            while (rows.next()) {
                hash = Checksum.mix(hash, rows.getString(1).hashCode() + rows.getInt(2) * rows.getLong(3));
            }
        }
        Sql.DATABASE.rollback();
        return hash;
    }

    private static final class Script {
        static final Context CONTEXT = Context.enter();
        static final Scriptable SCOPE = CONTEXT.initStandardObjects();
        static final String LINES = joined(order -> order.customer + "," + order.cents + "," + order.note + "\n");
        static final Function REPORT = CONTEXT.compileFunction(SCOPE, """
                function report(text) {
                  var accounts = {};
                  text.trim().split('\\n').forEach(function (line) {
                    var cells = line.split(',');
                    var account = accounts[cells[0]] || (accounts[cells[0]] = {name: cells[0], total: 0, vowels: 0});
                    account.total += parseInt(cells[1]);
                    for (var i = 0; i < cells[2].length; i += 4) {
                      if ('aeiou'.indexOf(cells[2].charAt(i)) >= 0) account.vowels++;
                    }
                  });
                  return JSON.stringify(Object.keys(accounts).map(function (name) { return accounts[name]; })
                      .sort(function (a, b) { return b.total - a.total; }));
                }""", "report.js", 1, null);
    }

    /** JavaScript, which Rhino compiles to bytecode that calls its runtime. */
    public static long rhinoReport() {
        return Script.REPORT.call(Script.CONTEXT, Script.SCOPE, Script.SCOPE, new Object[] {Script.LINES})
                .toString().hashCode();
    }

    private static final class Page {
        static final String HTML = "<!doctype html><title>Orders</title><table>" + joined(order ->
                "<tr id=o" + order.id + " class='" + (order.paid ? "paid" : "open") + "'><td><a href=\"/c/"
                        + order.customer + "\">" + order.customer + "</a><td>" + order.note + " &amp; <b>"
                        + order.cents + "</b>") + "</table>";
    }

    /** Parses a page, selects from it and prints it. */
    public static long jsoupScrape() {
        Document page = Jsoup.parse(Page.HTML);
        long hash = page.outerHtml().hashCode();
        for (Element link : page.select("tr.paid > td a[href^=/c/]")) {
            hash = Checksum.mix(hash, link.text().hashCode());
        }
        return hash;
    }

    private static final class Mapper {
        static final ObjectMapper JSON = new ObjectMapper();
    }

    /** Objects to JSON, and back both as objects and as a tree. */
    public static long jacksonRoundTrip() throws IOException {
        byte[] json = Mapper.JSON.writeValueAsBytes(orders);
        long hash = json.length;
        for (Order order : Mapper.JSON.readValue(json, Order[].class)) {
            hash = Checksum.mix(hash, order.cents + order.items.hashCode());
        }
        for (JsonNode order : Mapper.JSON.readTree(json)) {
            hash = Checksum.mix(hash, order.get("note").asText().length() + order.get("id").asInt());
        }
        return hash;
    }

    /** Indexes the notes in memory, then searches them for the items of some orders. */
    public static long luceneSearch() throws IOException {
        try (Directory directory = new ByteBuffersDirectory(); StandardAnalyzer analyzer = new StandardAnalyzer()) {
            try (IndexWriter writer = new IndexWriter(directory, new IndexWriterConfig(analyzer))) {
                for (Order order : orders) {
                    writer.addDocument(List.of(new TextField("note", order.note, Field.Store.NO)));
                }
            }
            try (DirectoryReader reader = DirectoryReader.open(directory)) {
                IndexSearcher searcher = new IndexSearcher(reader);
                long hash = 0;
                for (int id = 0; id < orders.length; id += 8) {
                    BooleanQuery.Builder query = new BooleanQuery.Builder();
                    for (String item : orders[id].items) {
                        query.add(new TermQuery(new Term("note", item)), BooleanClause.Occur.SHOULD);
                    }
                    for (ScoreDoc hit : searcher.search(query.build(), 10).scoreDocs) {
                        hash = Checksum.mix(hash, hit.doc);
                    }
                }
                return hash;
            }
        }
    }

    private static final class ClassFiles {
        static final List<byte[]> OF_ASM = read("ClassReader", "ClassWriter", "Frame", "MethodWriter", "SymbolTable", "Type");

        static List<byte[]> read(String... names) {
            List<byte[]> files = new ArrayList<>();
            for (String name : names) {
                try (InputStream in = ClassReader.class.getResourceAsStream(name + ".class")) {
                    files.add(in.readAllBytes());
                } catch (IOException e) {
                    throw new IllegalStateException(e);
                }
            }
            return files;
        }
    }

    /** Rewrites some of ASM's own classes, computing their stack map frames anew. */
    public static long asmRewrite() {
        long hash = 0;
        for (byte[] file : ClassFiles.OF_ASM) {
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
            new ClassReader(file).accept(writer, ClassReader.SKIP_FRAMES);
            hash = Checksum.sample(hash, writer.toByteArray());
        }
        return hash;
    }

    private static final class Templates {
        static final STGroup LETTERS = new STGroupString("""
                letters(orders) ::= "<orders:letter(); separator={<\\n>}>"
                letter(order) ::= <<
                Dear <order.customer>,
                  order <order.id> (<order.note>) holds
                    <order.items:{item | <i>. <item>}; separator="\\n">
                  <if(order.paid)>Thank you.<else>Please pay <order.cents> cents.<endif>
                >>
                """);
    }

    public static long stringTemplateLetters() {
        return Templates.LETTERS.getInstanceOf("letters").add("orders", orders).render().hashCode();
    }

    private static final class Language {
        static final String PROGRAM = joined(order -> order.paid
                ? order.customer + " = (" + order.cents + " + " + String.join(" * ", order.items) + ") / 2;\n"
                : "if (" + order.customer + " < " + order.id + ") { bill(" + String.join(", ", order.items) + "); }\n");
        static final Grammar GRAMMAR = grammar();
        static final LexerInterpreter LEXER = GRAMMAR.createLexerInterpreter(CharStreams.fromString(""));
        static final ParserInterpreter PARSER = GRAMMAR.createParserInterpreter(new CommonTokenStream(LEXER));

        static Grammar grammar() {
            try {
                return new Grammar("""
                        grammar Small;
                        program: statement* EOF;
                        statement: NAME '=' value ';' | value ';' | 'if' '(' value ')' statement | '{' statement* '}';
                        value: value ('*' | '/') value | value ('+' | '-') value | value '<' value
                            | NAME '(' value (',' value)* ')' | '(' value ')' | NAME | NUMBER;
                        NAME: [a-z]+;
                        NUMBER: [0-9]+;
                        SPACE: [ \\n]+ -> skip;
                        """);
            } catch (org.antlr.runtime.RecognitionException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    /** Lexes and parses a program by ANTLR's adaptive prediction, and prints its tree. */
    public static long antlrParse() {
        Language.LEXER.setInputStream(CharStreams.fromString(Language.PROGRAM));
        Language.PARSER.setInputStream(new CommonTokenStream(Language.LEXER));
        return Language.PARSER.parse(Language.GRAMMAR.getRule("program").index).toStringTree(Language.PARSER).hashCode();
    }

    private static final class Message {
        static final byte[] NOTES = joined(order -> order.note).getBytes(UTF_8);
    }

    /** SHA-3, AES-GCM and Ed25519, all in plain Java. */
    public static long bouncyCastleSeal() throws InvalidCipherTextException {
        byte[] key = new byte[32];
        SHA3Digest digest = new SHA3Digest(256);
        digest.update(Message.NOTES, 0, Message.NOTES.length);
        digest.doFinal(key, 0);

        GCMBlockCipher cipher = new GCMBlockCipher(new AESEngine());
        cipher.init(true, new AEADParameters(new KeyParameter(key), 128, new byte[12]));
        byte[] sealed = new byte[cipher.getOutputSize(Message.NOTES.length)];
        cipher.doFinal(sealed, cipher.processBytes(Message.NOTES, 0, Message.NOTES.length, sealed, 0));

        byte[] publicKey = new byte[Ed25519.PUBLIC_KEY_SIZE];
        byte[] signature = new byte[Ed25519.SIGNATURE_SIZE];
        Ed25519.generatePublicKey(key, 0, publicKey, 0);
        Ed25519.sign(key, 0, sealed, 0, sealed.length, signature, 0);
        return Checksum.sample(Ed25519.verify(signature, 0, publicKey, 0, sealed, 0, sealed.length) ? 1 : 0, signature);
    }

    private static Value text(String text) {
        return Value.newBuilder().setStringValue(text).build();
    }

    /** Builds and writes a message, then reads it with generated code and by its descriptor. */
    public static long protobufRoundTrip() throws IOException {
        ListValue.Builder list = ListValue.newBuilder();
        for (Order order : orders) {
            ListValue.Builder items = ListValue.newBuilder();
            order.items.forEach(item -> items.addValues(text(item)));
            list.addValuesBuilder().setStructValue(Struct.newBuilder()
                    .putFields("customer", text(order.customer))
                    .putFields("note", text(order.note))
                    .putFields("cents", Value.newBuilder().setNumberValue(order.cents).build())
                    .putFields("items", Value.newBuilder().setListValue(items).build()));
        }
        byte[] wire = list.build().toByteArray();
        long hash = DynamicMessage.parseFrom(ListValue.getDescriptor(), wire).getSerializedSize();
        for (Value order : ListValue.parseFrom(wire).getValuesList()) {
            hash = Checksum.mix(hash, order.getStructValue().getFieldsOrThrow("note").getStringValue().hashCode());
        }
        return Checksum.sample(hash, wire);
    }
}
