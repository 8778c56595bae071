import java.sql.*;

/** Fills and queries the database that its argument names. */
public class Ledger {
    public static void main(String[] args) throws Exception {
        try (Connection connection = DriverManager.getConnection(args[0]); Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.execute("CREATE TABLE entry (id INT PRIMARY KEY, account VARCHAR(20), amount BIGINT)");
            PreparedStatement insert = connection.prepareStatement("INSERT INTO entry VALUES (?, ?, ?)");
            for (int i = 0; i < 20_000; i++) {
                insert.setInt(1, i);
                insert.setString(2, "account " + i % 13);
                insert.setLong(3, i * 7919L % 1000 - 400);
                insert.execute();
            }
            connection.commit();
            statement.execute("DELETE FROM entry WHERE amount < 0");
            connection.rollback();
            ResultSet rows = statement.executeQuery("SELECT account, SUM(amount) FROM entry GROUP BY account ORDER BY 2, 1");
            while (rows.next()) System.out.println(rows.getString(1) + " " + rows.getLong(2));
            connection.commit();
        }
    }
}
