import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.eclipse.compare.rangedifferencer.IRangeComparator;
import org.eclipse.compare.rangedifferencer.RangeDifference;
import org.eclipse.compare.rangedifferencer.RangeDifferencer;

/**
 * Eclipse's three-way comparison as a server for `localize suite --serve`.
 *
 * <p>The library gives ranges and no text, so the markers are this file's. They always start a line,
 * so that the verdicts are on the comparison alone.
 */
public class EclipseServer {
    record Lines(String[] all) implements IRangeComparator {
        static Lines of(Object text) {
            return new Lines(text.equals("") ? new String[0] : ((String) text).split("(?<=\n)"));
        }

        String text(int start, int end) {
            return String.join("", java.util.Arrays.copyOfRange(all, start, end));
        }

        public int getRangeCount() {
            return all.length;
        }

        public boolean rangesEqual(int index, IRangeComparator other, int otherIndex) {
            return all[index].equals(((Lines) other).all[otherIndex]);
        }

        public boolean skipRangeComparison(int length, int maxLength, IRangeComparator other) {
            return false;
        }
    }

    static String ended(String text) {
        return text.isEmpty() || text.endsWith("\n") ? text : text + "\n";
    }

    static Map<String, Object> merge(Lines base, Lines ours, Lines theirs) {
        StringBuilder text = new StringBuilder();
        boolean conflicts = false;
        for (RangeDifference range : RangeDifferencer.findRanges(base, ours, theirs)) {
            String left = ours.text(range.leftStart(), range.leftEnd());
            String right = theirs.text(range.rightStart(), range.rightEnd());
            if (range.kind() == RangeDifference.CONFLICT) {
                conflicts = true;
                text.append("<<<<<<< ours\n" + ended(left) + "=======\n" + ended(right));
                text.append(">>>>>>> theirs\n");
            } else {
                text.append(range.kind() == RangeDifference.RIGHT ? right : left);
            }
        }
        return Map.of("text", text.toString(), "conflicts", conflicts);
    }

    public static void main(String[] arguments) throws IOException {
        Gson json = new Gson();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            Map<?, ?> request = json.fromJson(line, Map.class);
            Map<String, Object> answer;
            try {
                answer = merge(
                    Lines.of(request.get("base")),
                    Lines.of(request.get("ours")),
                    Lines.of(request.get("theirs")));
            } catch (RuntimeException error) {
                answer = Map.of("error", error.toString());
            }
            System.out.write((json.toJson(answer) + "\n").getBytes(StandardCharsets.UTF_8));
            System.out.flush();
        }
    }
}
