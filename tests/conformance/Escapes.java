import java.util.ArrayList;
import java.util.List;

/**
 * Objects that the optimizer keeps in registers, and the rare paths that need them back. Each case is warmed up on
 * its common path and then takes the other, so that it deoptimizes or materializes.
 */
public final class Escapes {
    private static final int WARM_UP = 20_000;

    private static final class Link {
        int value;
        byte small;
        double weight;
        Link next;

        Link(int value, Link next) {
            this.value = value;
            this.next = next;
        }

        synchronized int add(int amount, boolean rare) {
            value += amount;
            return rare && Thread.holdsLock(this) ? -value : value;
        }
    }

    private interface Case {
        long run(int number, boolean rare);
    }

    private static final List<Object> kept = new ArrayList<>();
    private static Link last;
    private static int effects;

    private static long cycle(int number, boolean rare) {
        Link first = new Link(number, null);
        first.next = new Link(number + 1, first);
        first.small = (byte) (number * 3);
        first.next.weight = number / 2.0;
        if (!rare) {
            return first.next.next.value;
        }
        kept.add(first);
        return first.next.next == first ? first.small + (long) first.next.weight : -1;
    }

    private static long heldLock(int number, boolean rare) {
        Link link = new Link(number, null);
        int sum = link.add(1, false) + link.add(2, rare);
        return rare && Thread.holdsLock(link) ? 0 : sum;
    }

    private static long boxIdentity(int number, boolean rare) {
        Integer small = number & 63;
        Long large = number + 1000L;
        Long same = large;
        Character letter = (char) ('a' + number % 26);
        if (!rare) {
            return small + large + letter;
        }
        return (small == Integer.valueOf(number & 63) ? 1 : 0) + (same == large ? 2 : 0)
                + (letter == Character.valueOf(letter) ? 4 : 0);
    }

    private static long carriedRoundLoop(int number, boolean rare) {
        Link sum = new Link(0, null);
        Integer count = 0;
        for (int i = 0; i < 6; i++) {
            sum = new Link(sum.value + number * i, null);
            count += 100;
            if (rare && i == 3) {
                last = sum;
            }
        }
        return sum.value + count + (rare ? last.value : 0);
    }

    /** The side effects must happen once, although the allocation moves between them. */
    private static long escapesAfterEffects(int number, boolean rare) {
        Link link = new Link(number, new Link(7, null));
        link.value++;
        if (number % 50 == 0 || rare) {
            effects++;
            last = link;
            effects += 2;
        }
        return effects + (rare ? last.value + last.next.value : 0);
    }

    private static long merged(int number, boolean rare) {
        Link shared = new Link(1, null);
        Link chosen = number % 3 == 0 ? new Link(2, shared) : new Link(3, new Link(4, null));
        chosen.next.value += 10;
        int[] pair = {chosen.value, shared.value};
        if (rare) {
            kept.add(pair);
            kept.add(chosen);
        }
        return pair[0] * 100 + pair[1] + chosen.next.value;
    }

    private static long caught(int number, boolean rare) {
        Link link = new Link(number, null);
        try {
            link.value += 5;
            link.value += 100 / (rare ? 0 : 1);
        } catch (ArithmeticException e) {
            link.value = -link.value;
        }
        return link.value;
    }

    private static void check(String name, Case test) {
        long hash = 0;
        for (int round = 0; round < 3; round++) {
            for (int i = 0; i < WARM_UP; i++) {
                hash = hash * 31 + test.run(i, round > 0 && i % 100 == 99);
            }
            System.out.println(name + " " + test.run(99, true) + " " + hash);
        }
    }

    public static void main(String[] args) {
        check("cycle", Escapes::cycle);
        check("heldLock", Escapes::heldLock);
        check("boxIdentity", Escapes::boxIdentity);
        check("carriedRoundLoop", Escapes::carriedRoundLoop);
        check("escapesAfterEffects", Escapes::escapesAfterEffects);
        check("merged", Escapes::merged);
        check("caught", Escapes::caught);
    }
}
