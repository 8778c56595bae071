/**
 * Loops for the loop optimizer's tests, in classes by what should become of them.
 *
 * <p>A kernel's ints are, in order: where to start, where to end, and any value. The tests call each with many
 * lengths, with arrays that are the same, too short or null, and compare it with code that was not optimized.
 */
final class Kernels {
    private Kernels() {}

    /** These are vectorized for every processor. */
    static final class Vector {
        static void saxpy(float[] a, float[] b, float[] c, int from, int to, float k) {
            for (int i = from; i < to; i++) c[i] = k * a[i] + b[i];
        }

        static void wholeArray(int[] a, int[] b) {
            for (int i = 0; i < a.length; i++) b[i] = (a[i] >> 8) * 77 + 3;
        }

        static void inclusive(long[] a, long[] b, int from, int to) {
            for (int i = from; i <= to; i++) b[i] = (a[i] >> 7) ^ (a[i] >>> 60) ^ -a[i];
        }

        static void notEqual(short[] a, short[] b, int from, int to) {
            for (int i = from; i != to; i++) b[i] = (short) (a[i] * 3 + i);
        }

        static void downward(double[] a, double[] b, int from, int to) {
            for (int i = to - 1; i >= from; i--) b[i] = a[i] / 3 - Math.sqrt(a[i]);
        }

        static void longCounter(int[] a, int from, int to) {
            for (long i = from; i < to; i++) a[(int) i] = (int) (i * 5);
        }

        static void bottomTested(int[] a, int[] b, int from, int to) {
            int i = from;
            do {
                b[i] = a[i] + 1;
            } while (++i < to);
        }

        static int twoCounters(byte[] a, byte[] b, int from, int to, int k) {
            int j = k & 7;
            for (int i = from; i < to; i++) b[j++] = (byte) ~a[i];
            return j;
        }

        static void fill(byte[] a, int from, int to, int k) {
            for (int i = from; i < to; i++) a[i] = (byte) k;
        }

        static void shiftDown(char[] a, int from, int to) {
            for (int i = from; i < to - 1; i++) a[i] = a[i + 1];
        }

        static void shiftUp(int[] a, int from, int to) {
            for (int i = to - 1; i > from; i--) a[i] = a[i - 1];
        }

        static void unknownDistance(int[] a, int[] b, int from, int to, int k) {
            int distance = k % 40;
            for (int i = from + 40; i < to - 40; i++) b[i + distance] = a[i] * 3 + 1;
        }

        static void distanceOfEight(int[] a, int from, int to) {
            for (int i = from + 8; i < to; i++) a[i] += a[i - 8];
        }

        static void stencil(double[] a, double[] b, int from, int to) {
            for (int i = from + 1; i < to - 1; i++) b[i] = 0.25 * a[i - 1] + 0.5 * a[i] + 0.25 * a[i + 1];
        }

        static void twoStores(int[] a, int[] b, int[] c, int from, int to) {
            for (int i = from + 1; i < to; i++) {
                b[i] = a[i] + 1;
                c[i - 1] = a[i] * b[i - 1];
            }
        }

        static void reverse(int[] a, int[] b, int from, int to) {
            for (int i = from; i < to; i++) b[to - 1 - i] = a[i];
        }

        static void reverseBytesInPlace(byte[] a, int from, int to) {
            for (int i = 0; i < to / 2; i++) {
                byte swapped = a[i];
                a[i] = a[to - 1 - i];
                a[to - 1 - i] = swapped;
            }
        }

        static void blend(byte[] a, byte[] b, byte[] c, int from, int to, int k) {
            for (int i = from; i < to; i++) c[i] = (byte) (((a[i] & 0xFF) * k + (b[i] & 0xFF) * (256 - k)) >> 8);
        }

        static void average(byte[] a, byte[] b, int from, int to) {
            for (int i = from; i < to; i++) b[i] = (byte) ((a[i] + b[i] + 1) >> 1);
        }

        static void unsignedShifts(byte[] a, short[] b, char[] c, int from, int to) {
            for (int i = from; i < to; i++) c[i] = (char) ((a[i] >>> 3) + (b[i] >>> 9) + (c[i] >> 15) + (b[i] >> 20));
        }

        static void saturate(byte[] a, byte[] b, int from, int to) {
            for (int i = from; i < to; i++) b[i] = (byte) Math.min(255, (a[i] & 0xFF) + (b[i] & 0xFF));
        }

        static void unsignedMaximum(byte[] a, byte[] b, char[] c, int from, int to) {
            for (int i = from; i < to; i++) {
                b[i] = (byte) Math.max(a[i] & 0xFF, b[i] & 0xFF);
                c[i] = c[i] > 40000 ? (char) Math.abs(a[i]) : c[i];
            }
        }

        static void widen(byte[] a, long[] b, int from, int to) {
            for (int i = from; i < to; i++) b[i] = a[i] + ((long) (a[i] & 0xFF) << 40);
        }

        static void narrow(long[] a, int[] b, short[] c, byte[] d, int from, int to) {
            for (int i = from; i < to; i++) {
                b[i] = (int) (a[i] >> 5);
                c[i] = (short) a[i];
                d[i] = (byte) (a[i] >>> 33);
            }
        }

        static void intsAndFloats(float[] a, int[] b, double[] c, int from, int to) {
            for (int i = from; i < to; i++) {
                float old = b[i];
                b[i] = (int) (a[i] * 1e9f) + (int) c[i];
                c[i] = old + (double) b[i] + a[i];
                a[i] = (float) c[i];
            }
        }

        static void rawBits(float[] a, int[] b, int from, int to) {
            for (int i = from; i < to; i++) b[i] = Float.floatToRawIntBits(-Math.abs(a[i])) >>> 23;
        }

        static void floatExtremes(float[] a, float[] b, float[] c, int from, int to) {
            for (int i = from; i < to; i++) c[i] = Math.max(Math.min(a[i], b[i]), c[i]);
        }

        static void rounding(double[] a, double[] b, int from, int to) {
            for (int i = from; i < to; i++) b[i] = Math.fma(Math.floor(a[i]), Math.ceil(b[i]), Math.rint(a[i]));
        }

        static void variableShifts(int[] a, int[] b, long[] c, int from, int to, int k) {
            for (int i = from; i < to; i++) {
                c[i] = (c[i] << a[i]) ^ (c[i] >> b[i]) ^ (c[i] >>> k);
                b[i] = (a[i] << b[i]) + (a[i] >> k) + (a[i] << 5 | a[i] >>> 27) + (b[i] << a[i] | b[i] >>> -a[i]);
            }
        }

        static void intBits(int[] a, int[] b, int from, int to) {
            for (int i = from; i < to; i++) {
                int x = a[i];
                b[i] = Integer.bitCount(x) + 64 * Integer.numberOfTrailingZeros(x) + Integer.reverseBytes(x)
                        + Integer.reverse(x >> 1) + 4096 * Integer.numberOfLeadingZeros(x);
            }
        }

        static void divisions(int[] a, int[] b, int[] c, int from, int to) {
            for (int i = from; i < to; i++) c[i] = a[i] / b[i] + a[i] % (b[i] | 1);
        }

        static void divideByConstant(int[] a, int from, int to) {
            for (int i = from; i < to; i++) a[i] = a[i] / 7 + a[i] % 1000 + a[i] / 16;
        }

        static void transcendental(double[] a, double[] b, int from, int to) {
            for (int i = from; i < to; i++) {
                b[i] = Math.log(1 + Math.exp(a[i])) + Math.sin(a[i]) * Math.cos(b[i]) + Math.pow(a[i], b[i]);
            }
        }

        static void gray(byte[] a, byte[] b, int from, int to) {
            for (int i = from; i < to / 3; i++) {
                b[i] = (byte) ((77 * (a[3 * i] & 0xFF) + 150 * (a[3 * i + 1] & 0xFF) + 29 * (a[3 * i + 2] & 0xFF)) >> 8);
            }
        }

        static void complexProduct(float[] a, float[] b, float[] c, int from, int to) {
            for (int i = from; i < to - 1; i += 2) {
                c[i] = a[i] * b[i] - a[i + 1] * b[i + 1];
                c[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
            }
        }

        static void unpack(int[] a, byte[] b, int from, int to) {
            for (int i = from; i < to / 4; i++) {
                b[4 * i] = (byte) (a[i] >> 24);
                b[4 * i + 1] = (byte) (a[i] >> 16);
                b[4 * i + 2] = (byte) (a[i] >> 8);
                b[4 * i + 3] = (byte) a[i];
            }
        }

        static void conditionalStore(int[] a, int[] b, int from, int to, int k) {
            for (int i = from; i < to; i++) {
                if (a[i] > k) b[i] = a[i];
            }
        }

        static void storesInBothArms(byte[] a, byte[] b, int from, int to) {
            for (int i = from; i < to; i++) {
                if (a[i] < 0) {
                    b[i] = 1;
                } else if (a[i] > 2) {
                    b[i] = (byte) (a[i] - 32);
                } else {
                    b[i] = 7;
                }
            }
        }

        static void nestedConditions(float[] a, float[] b, int[] c, int from, int to) {
            for (int i = from; i < to; i++) {
                if (a[i] < b[i] || a[i] != a[i]) {
                    if (!(b[i] >= 0) && c[i] != 1) c[i] += i;
                } else {
                    b[i] = a[i];
                }
            }
        }

        static void unswitched(int[] a, int[] b, int from, int to, int k) {
            for (int i = from; i < to; i++) {
                if ((k & 1) == 0) {
                    b[i] = a[i];
                } else {
                    a[i] = b[i] + 1;
                }
            }
        }

        static int sum(int[] a, int from, int to, int k) {
            for (int i = from; i < to; i++) k += a[i];
            return k;
        }

        static long wideSum(int[] a, short[] b, int from, int to) {
            long sum = 5;
            for (int i = from; i < to; i++) sum = sum + (long) a[i] * b[i] - i;
            return sum;
        }

        static int logic(int[] a, int from, int to, int k) {
            int all = k, any = k, odd = k, product = k;
            for (int i = from; i < to; i++) {
                all &= a[i] | 0x7F7F7F70;
                any |= a[i] & i;
                odd ^= a[i];
                product *= a[i] | 1;
            }
            return all + 3 * any + 5 * odd + 7 * product;
        }

        static long extremes(int[] a, long[] b, int from, int to, int k) {
            int min = k;
            long max = k;
            for (int i = from; i < to; i++) {
                min = Math.min(min, a[i]);
                if (b[i] > max) max = b[i];
            }
            return max - min;
        }

        static double floatMaximum(double[] a, int from, int to, double k) {
            for (int i = from; i < to; i++) k = Math.max(k, a[i]);
            return k;
        }

        static long count(byte[] a, int from, int to, int k) {
            int count = 0;
            long others = 0;
            for (int i = from; i < to; i++) {
                if (a[i] == 1) count++;
                if (a[i] > 2 && a[i] < 100) others += 3;
            }
            return count + (others << 32);
        }

        static long conditionalSum(byte[] a, int from, int to) {
            long sum = 0;
            for (int i = from; i < to; i++) {
                if (a[i] > 0) sum += i;
            }
            return sum;
        }

        static double orderedSum(double[] a, int from, int to, double k) {
            for (int i = from; i < to; i++) k -= Math.sqrt(Math.abs(a[i]));
            return k;
        }

        static float conditionalOrderedSum(float[] a, int from, int to) {
            float sum = -0.0f;
            for (int i = from; i < to; i++) {
                if (a[i] < 1) sum += 1 / a[i];
            }
            return sum;
        }

        static void sumInMemory(double[] a, double[] b, int from, int to) {
            for (int j = from + 1; j < to; j++) {
                double pull = 1 / Math.sqrt(a[j] * a[j] + a[from]);
                b[from] += pull;
                b[j] -= pull;
            }
        }

        static int firstLargest(float[] a, int from, int to, float k) {
            int best = -1;
            for (int i = from; i < to; i++) {
                if (a[i] > k) {
                    k = a[i];
                    best = i;
                }
            }
            return k != k ? best : best ^ Float.floatToRawIntBits(k);
        }

        static long lastSmallest(int[] a, long[] b, int from, int to, int k) {
            long companion = 9;
            for (int i = from; i < to; i++) {
                if (a[i] <= k) {
                    k = a[i];
                    companion = b[i];
                }
            }
            return companion + k;
        }

        static int largestOdd(int[] a, int from, int to, int k) {
            int best = -1;
            for (int i = to - 1; i >= from; i--) {
                if ((a[i] & 1) != 0 && a[i] > k) {
                    k = a[i];
                    best = i;
                }
            }
            return 31 * best + k;
        }

        static int lastMatch(short[] a, int from, int to) {
            int last = -1;
            for (int i = from; i < to; i++) {
                if (a[i] == 2) last = i;
            }
            return last;
        }

        static int hash(byte[] a, int from, int to, int k) {
            for (int i = from; i < to; i++) k = 31 * k + a[i];
            return k;
        }

        static int shiftedHash(char[] a, int from, int to, int k) {
            for (int i = from; i < to; i++) k = ((k + a[i]) << 5) - k - i;
            return k;
        }

        static int prefixSum(int[] a, int[] b, int from, int to, int k) {
            for (int i = from; i < to; i++) {
                k += a[i];
                b[i] = k;
            }
            return k;
        }

        static void runningMaximum(int[] a, int[] b, int from, int to, int k) {
            for (int i = from; i < to; i++) {
                b[i] = k - a[i];
                k = Math.max(k, a[i]);
            }
        }

        static int deltas(int[] a, int from, int to, int k) {
            for (int i = from; i < to; i++) {
                int value = a[i];
                a[i] = value - k;
                k = value;
            }
            return k;
        }

        static int search(int[] a, int from, int to) {
            for (int i = from; i < to; i++) {
                if ((a[i] & 63) == 3) return i;
            }
            return -1;
        }

        static int sentinel(byte[] a, int from) {
            int i = from;
            while (a[i] != 3) i++;
            return i;
        }

        static int copyToSentinel(char[] a, char[] b, int from) {
            int i = from;
            for (; a[i] > 400; i++) b[i] = a[i];
            return i;
        }

        static int searchBackward(byte[] a, int from, int to) {
            int i = to;
            while (--i >= from && a[i] != 3) {}
            return i;
        }

        static int mismatch(char[] a, char[] b, int from, int to) {
            int i = from;
            while (i < a.length && i < b.length && (a[i] & 0x3F00) != (b[i] & 0x3F00)) i++;
            return i;
        }

        static int copyUntil(byte[] a, char[] b, int from, int to, int k) {
            for (int i = from; i < to; i++) {
                if (a[i] == -7) break;
                b[i] = (char) a[i];
                k += a[i];
            }
            return k;
        }

        static int indexOfLargest(int[] a, int from, int to) {
            int best = from;
            for (int i = from + 1; i < to; i++) {
                if (a[i] > a[best]) best = i;
            }
            return best;
        }

        static int runs(byte[] a, int from, int to) {
            int runs = 0;
            boolean inRun = false;
            for (int i = from; i < to; i++) {
                if (a[i] == 0 || a[i] > 3) {
                    inRun = false;
                } else if (!inRun) {
                    inRun = true;
                    runs++;
                }
            }
            return runs;
        }

        static void countInMemory(int[] a, int[] b, int from, int to, int k) {
            for (int i = from; i < to; i++) {
                if (a[i] > k) b[1]++;
            }
        }

        static int countAndPublish(int[] a, long[] b, int from, int to, long k) {
            for (int i = from; i < to; i++) {
                if (a[i] > 3) b[0] = ++k;
            }
            return (int) k;
        }

        static void convolve(float[] a, float[] b, float[] c, int from, int to) {
            for (int i = from; i < to - 2; i++) {
                float sum = 0;
                for (int tap = 0; tap < 3; tap++) sum += b[tap] * a[i + tap];
                c[i] = sum;
            }
        }

        static int exactSum(int[] a, int from, int to, int k) {
            for (int i = from; i < to; i++) k = Math.addExact(k, a[i] >> 4);
            return k;
        }
    }

    /** These need AVX-512. */
    static final class WideVector {
        static void conditionalBytes(byte[] a, byte[] b, int from, int to) {
            for (int i = from; i < to; i++) {
                if (a[i] > 1) b[i] = a[i];
            }
        }

        static void longsAndDoubles(long[] a, double[] b, float[] c, int from, int to) {
            for (int i = from; i < to; i++) {
                double old = a[i] + (double) (float) a[i];
                a[i] = (long) (b[i] * 1e18) + (long) c[i];
                b[i] = old;
            }
        }

        static long longBits(long[] a, int from, int to, long k) {
            long sum = 0;
            for (int i = from; i < to; i++) {
                sum += Long.bitCount(a[i]) + Long.numberOfLeadingZeros(a[i]) + Long.reverseBytes(a[i]) * k + Math.abs(a[i]);
            }
            return sum;
        }

        static long longHash(long[] a, int from, int to, long k) {
            for (int i = from; i < to; i++) k = k * 0x100000001B3L + a[i];
            return k;
        }

        static void everyThird(short[] a, short[] b, int from, int to) {
            for (int i = from; i < to / 3; i++) b[3 * i + 1] = a[i];
        }

        static int filter(int[] a, int[] b, int from, int to, int k) {
            int count = 0;
            for (int i = from; i < to; i++) {
                if (a[i] > k) b[count++] = a[i];
            }
            return count;
        }
    }

    /** These are right whether or not they are vectorized. */
    static final class Other {
        static void gather(int[] a, double[] b, double[] c, int from, int to) {
            for (int i = from; i < to; i++) c[i] = 1 / Math.sqrt(b[a[i] & 63]);
        }

        static void gatherAnywhere(int[] a, float[] b, float[] c, int from, int to) {
            for (int i = from; i < to; i++) {
                if (a[i] > 0) c[i] = (float) Math.sqrt(b[a[i] % 290]) / 3;
            }
        }

        static void lookUp(byte[] a, int[] b, int[] c, int from, int to) {
            for (int i = from; i < to; i++) c[i] = b[a[i] & 0xFF];
        }

        static void translate(byte[] a, byte[] b, byte[] c, int from, int to) {
            for (int i = from; i < to; i++) c[i] = (byte) (b[a[i] & 0xFF] + b[a[i] & 15]);
        }

        static long multiplyHigh(long[] a, int from, int to, long k) {
            long sum = 0;
            for (int i = from; i < to; i++) sum += Math.multiplyHigh(a[i], k) ^ a[i] / 1000;
            return sum;
        }

        static void histogram(byte[] a, int[] b, int from, int to) {
            for (int i = from; i < to; i++) b[a[i] & 0xFF]++;
        }

        static void recurrence(int[] a, int from, int to) {
            for (int i = from + 1; i < to; i++) a[i] = a[i - 1] * a[i] + 1;
        }

        static void runningSumInPlace(int[] a, int from, int to) {
            for (int i = from + 1; i < to; i++) a[i] += a[i - 1];
        }

        static double plainSum(double[] a, int from, int to) {
            double sum = 0;
            for (int i = from; i < to; i++) sum += a[i];
            return sum;
        }

        static double drawdown(double[] a, int from, int to, double k) {
            double worst = 0;
            for (int i = from; i < to; i++) {
                k = Math.max(k, a[i]);
                worst = Math.max(worst, (k - a[i]) / k);
            }
            return worst;
        }

        static void byteCell(byte[] a, byte[] b, int from, int to) {
            for (int i = from; i < to; i++) b[0] = (byte) Math.max(b[0], a[i] + 100);
        }

        static void guardedNeighbour(int[] a, int[] b, int from, int to) {
            for (int i = from; i < to; i++) b[i] = (i > 0 ? a[i - 1] : 0) + (i + 1 < a.length ? a[i + 1] : 0);
        }

        static void variableStride(byte[] a, int from, int to, int k) {
            int count = 0;
            for (int i = from; i < to && count++ < 500; i += k) a[i] = 1;
        }

        static void variableStrideDown(int[] a, int from, int to, int k) {
            int stride = (k & 7) + 1;
            for (int i = to - 1; i >= from; i -= stride) a[i] ^= i;
        }

        static int column(int[] a, int from, int to, int k) {
            int sum = 0;
            for (int i = from; i < to >> 3; i++) sum += a[i * k + 1];
            return sum;
        }

        static int wrappingIndex(int[] a, int from, int to, int k) {
            int sum = 0;
            for (int i = from; i < to; i++) sum += a[i * 0x40000000 * 4 + k] + a[(i + k) - k];
            return sum;
        }

        static int strideOfThree(int[] a, int from, int to) {
            int sum = 0;
            for (int i = from; i + 2 < to; i += 3) sum = (sum ^ a[i]) * a[i + 2];
            return sum;
        }

        static int nearMaximum(int[] a, int from, int to, int k) {
            int count = 0;
            for (int i = Integer.MAX_VALUE - (to & 255); i <= Integer.MAX_VALUE - (k & 3); i += 2) {
                if (++count == 400) break;
                a[count & 63] += i;
            }
            return count;
        }

        static int nearMinimum(int[] a, int from, int to, int k) {
            int count = 0;
            for (int i = Integer.MIN_VALUE + (to & 255); i > Integer.MIN_VALUE + (k & 3); i -= 3) a[count++] = i;
            return count;
        }

        static long longLimit(int[] a, int from, int to, long k) {
            long sum = 0;
            for (int i = from; i < to + (k & 0x100000000L); i++) sum += a[i];
            return sum;
        }

        static long onlyCounts(int from, int to, int k) {
            long other = k;
            int i = (short) from;
            for (; i < (short) to; i += 3) other -= k;
            return other + i;
        }

        static int manyExits(int[] a, int[] b, int from, int to) {
            int state = 1;
            int i = from;
            search: {
                for (; i < to; i++) {
                    int old = a[i];
                    a[i] = state;
                    if ((old & 255) == 1) break search;
                    state = state * state + old;
                    if ((state & 255) == 2) break;
                    if ((b[i] & 255) == 3) return old;
                }
                state = -state;
            }
            return state + i;
        }

        static int caught(int[] a, int[] b, int from, int to) {
            int i = from;
            int sum = 0;
            try {
                for (; i < to; i++) {
                    sum += a[i];
                    b[i] = sum / (a[i] + 200);
                }
            } catch (RuntimeException e) {
                return i ^ sum;
            }
            return sum;
        }

        static int nested(int[] a, int[] b, int from, int to) {
            int sum = 0;
            for (int i = from; i < to; i += 16) {
                for (int j = i + 1; j < to; j++) b[j] += a[i] * a[j];
                for (int j = 0; j < (i & 31); j++) sum = sum * sum + b[j];
            }
            return sum;
        }

        static int switched(byte[] a, int from, int to, int k) {
            for (int i = from; i < to; i++) {
                switch (a[i]) {
                    case 0: k++; break;
                    case 1: k *= 3; break;
                    case 2: k ^= i; continue;
                    case 3: k -= 5; break;
                    case 77: return k;
                    default: a[i]--;
                }
            }
            return -k;
        }
    }
}
