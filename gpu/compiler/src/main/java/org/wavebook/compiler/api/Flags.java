package org.wavebook.compiler.api;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.wavebook.base.text.Suggestions;
import org.wavebook.compiler.CompileException;
import org.wavebook.compiler.Language;
import org.wavebook.compiler.api.FlagTable.Rule;
import org.wavebook.isa.Target;

/** Reads a command line as hipcc would, into one word for each flag that bears on device code. */
public final class Flags {
  /** Starts the flag that holds an option of LLVM itself. */
  public static final String LLVM = "-mllvm=";

  /** Starts the flag that holds the C signature of a kernel in assembly, IR or a code object. */
  public static final String SIGNATURE = "--signature=";

  /** Makes a Java kernel trap at a bad index. */
  public static final String BOUNDS_CHECK = "-fbounds-check";

  /**
   * Starts the flag for the build in which {@code %%check} tests array bounds; see {@link
   * BoundsSite}. The largest block that it will run with follows, as in {@code 16,16,1}.
   */
  public static final String RECORD_BOUNDS = "-frecord-bounds=";

  /**
   * Makes the build in which {@code %%check} follows unwritten values; see {@link UnsetVariable}
   * and {@link CopyMarker}.
   */
  public static final String MARK_UNWRITTEN = "-fmark-unwritten";

  /** Starts a flag that names a further file, whose device code is linked with the source's. */
  public static final String DEVICE_LINK = "--device-link=";

  /** Hands IR to the code generator as it is. */
  public static final String NO_PASSES = "-disable-llvm-passes";

  public static final String OFFLOAD_ARCH = "--offload-arch=";
  public static final String TOOLCHAIN = "--toolchain=";
  public static final String INCLUDE = "-include=";
  public static final String CODE_OBJECT_VERSION = "-mcode-object-version=";

  private static final Pattern SEARCH_PATH = Pattern.compile("-(?:I|isystem|iquote|idirafter)(.+)");
  private static final List<Map.Entry<Pattern, String>> ALIASES =
      FlagTable.ALIASES.entrySet().stream()
          .map(alias -> Map.entry(Pattern.compile("^" + alias.getKey()), alias.getValue()))
          .toList();

  private Flags() {}

  /** Whether the word after this one is its value. */
  public static boolean takesNext(String word) {
    return FlagTable.JOINED_TO_NEXT.containsKey(word) || FlagTable.IGNORED_WITH_NEXT.contains(word);
  }

  /** The flags of a language as they are typed, up to any value that is free. */
  public static List<String> spellings(Language language) {
    Stream<String> ofRules =
        FlagTable.RULES.stream()
            .filter(rule -> rule.languages().contains(language))
            .flatMap(rule -> FlagTable.spellings(rule).stream());
    return ofRules
        .filter(flag -> flag.startsWith("-"))
        .filter(flag -> !flag.startsWith(RECORD_BOUNDS) && !flag.equals(MARK_UNWRITTEN))
        .sorted()
        .toList();
  }

  /** The size of a wave on a target under these flags. */
  public static int waveSize(List<String> flags, Target target) {
    return last(flags, "-mwavefrontsize").map(Integer::valueOf).orElse(target.waveSize());
  }

  /** Returns one word for each flag, or throws for one that the language does not take. */
  public static List<String> check(List<String> words, Language language) {
    List<String> flags = new ArrayList<>();
    for (Iterator<String> rest = words.iterator(); rest.hasNext(); ) {
      String word = rest.next();
      if (takesNext(word) && !rest.hasNext()) {
        throw new CompileException(word + " needs a value after it.");
      } else if (FlagTable.IGNORED_WITH_NEXT.contains(word)) {
        rest.next();
        continue;
      }
      String flag =
          canonical(takesNext(word) ? FlagTable.JOINED_TO_NEXT.get(word) + rest.next() : word);
      if (!FlagTable.IGNORED.matcher(flag).matches()) {
        requireKnown(flag, language);
        flags.remove(opposite(flag));
        flags.add(flag);
      }
    }
    return List.copyOf(flags);
  }

  private static String canonical(String word) {
    String flag = word;
    for (Map.Entry<Pattern, String> alias : ALIASES) {
      flag = alias.getKey().matcher(flag).replaceFirst(alias.getValue());
    }
    return flag;
  }

  static String opposite(String flag) {
    return flag.startsWith("no-", 2)
        ? flag.replaceFirst("no-", "")
        : flag.replaceFirst("^-[fm]|^", "$0no-");
  }

  private static void requireKnown(String flag, Language language) {
    if (!FlagTable.DEFAULTS.matcher(flag).matches()
        && rule(flag).filter(rule -> rule.languages().contains(language)).isEmpty()) {
      List<String> known =
          FlagTable.RULES.stream()
              .filter(r -> r.languages().contains(language))
              .map(Rule::shown)
              .toList();
      throw new CompileException(
          "%s takes no flag \"%s\".%s Its flags are %s."
              .formatted(
                  language, flag, Suggestions.didYouMean(flag, known), String.join(", ", known)));
    }
  }

  private static Optional<Rule> rule(String flag) {
    return FlagTable.RULES.stream()
        .filter(rule -> rule.pattern().matcher(flag).matches())
        .findFirst();
  }

  /** Both lists, less the earlier definitions of those macros that the later ones define. */
  static List<String> override(List<String> earlier, List<String> later) {
    List<String> defined =
        later.stream().filter(flag -> flag.startsWith("-D")).map(Flags::macro).toList();
    return Stream.concat(
            earlier.stream().filter(flag -> !defined.contains(macro(flag))), later.stream())
        .toList();
  }

  private static String macro(String flag) {
    return flag.replaceFirst("(?s)[=(].*", "");
  }

  /** What clang's front end is told. Macros, the level and the target reach it otherwise. */
  public static List<String> forClang(List<String> flags) {
    Stream<String> words =
        flags.stream()
            .flatMap(
                flag ->
                    rule(flag).stream()
                        .flatMap(
                            rule ->
                                Stream.of(rule.clang().split(" "))
                                    .map(
                                        word ->
                                            word.startsWith("$")
                                                ? rule.pattern().matcher(flag).replaceFirst(word)
                                                : word)))
            .filter(word -> !word.isEmpty());
    return Stream.concat(FastMath.forClang(flags).stream(), words).toList();
  }

  /** Whether a flag only adds a folder to those that includes are looked for in. */
  public static boolean isSearchPath(String flag) {
    return SEARCH_PATH.matcher(flag).matches();
  }

  /** The folders of -I, -isystem and their kin. */
  public static List<String> searchPath(List<String> flags) {
    return flags.stream()
        .map(SEARCH_PATH::matcher)
        .filter(Matcher::matches)
        .map(found -> found.group(1))
        .toList();
  }

  /** What follows {@code prefix} in each flag that starts with it. */
  public static List<String> values(List<String> flags, String prefix) {
    return flags.stream()
        .filter(flag -> flag.startsWith(prefix))
        .map(flag -> flag.substring(prefix.length()))
        .toList();
  }

  /** The last of the {@link #values}. */
  public static Optional<String> last(List<String> flags, String prefix) {
    return values(flags, prefix).reversed().stream().findFirst();
  }

  /** The target ids of --offload-arch, in order. "native" names none. */
  public static List<String> offloadArchs(List<String> flags) {
    return values(flags, OFFLOAD_ARCH).stream()
        .flatMap(list -> Stream.of(list.split("[,;]")))
        .filter(id -> !id.equals("native"))
        .toList();
  }

  /** The optimisation level that {@code flags} ask for, such as {@code O3}. */
  public static String level(List<String> flags) {
    return "O" + last(flags, "-O").orElse("3");
  }
}
