import java.awt.*;
import java.awt.geom.*;
import java.awt.image.*;
import java.io.File;
import javax.imageio.ImageIO;

/** Draws shapes and text with Java 2D, blurs them, and writes them in two formats. */
public class Draw {
    public static void main(String[] args) throws Exception {
        BufferedImage image = new BufferedImage(800, 600, BufferedImage.TYPE_INT_RGB);
        Graphics2D graphics = image.createGraphics();
        graphics.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        graphics.setStroke(new BasicStroke(3));
        for (int i = 0; i < 500; i++) {
            graphics.setPaint(new GradientPaint(0, 0, new Color(i * 7919), 800, 600, Color.WHITE));
            graphics.draw(new CubicCurve2D.Double(i, 0, 800 - i, i * 3 % 600, i * 7 % 800, 600 - i, 800, i));
        }
        graphics.setFont(new Font("DejaVu Sans", Font.BOLD, 60));
        graphics.drawString("Fathom", 250, 320);
        image = new ConvolveOp(new Kernel(2, 2, new float[] {.25f, .25f, .25f, .25f})).filter(image, null);
        ImageIO.write(image, "png", new File("picture.png"));
        ImageIO.write(ImageIO.read(new File("picture.png")), "jpeg", new File("picture.jpg"));
    }
}
