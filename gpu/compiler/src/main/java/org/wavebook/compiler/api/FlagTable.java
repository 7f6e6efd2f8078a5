package org.wavebook.compiler.api;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.wavebook.compiler.Language;
import org.wavebook.isa.Target;

/** Each flag of hipcc that Wavebook takes, and what clang's driver would tell its front end. */
final class FlagTable {
  /** {@code clang} has the words for the front end: $0 is the flag, and $1 its first group. */
  record Rule(String shown, Pattern pattern, Set<Language> languages, String clang) {}

  private static final Set<Language> ALL = EnumSet.allOf(Language.class);
  private static final Set<Language> WITH_IR = EnumSet.complementOf(EnumSet.of(Language.GCN));
  private static final Set<Language> WITH_MACROS = EnumSet.complementOf(EnumSet.of(Language.LLVM));
  private static final Set<Language> WITH_INCLUDES =
      EnumSet.of(Language.HIP, Language.OPENCL, Language.GCN);
  private static final Set<Language> C = EnumSet.of(Language.HIP, Language.OPENCL);
  private static final Set<Language> C_AND_JAVA =
      EnumSet.of(Language.HIP, Language.OPENCL, Language.JAVA);
  private static final Set<Language> HIP = EnumSet.of(Language.HIP);
  private static final Set<Language> OPENCL = EnumSet.of(Language.OPENCL);

  /** The flags whose value is the next word, and what is put before that to make one word. */
  static final Map<String, String> JOINED_TO_NEXT =
      Map.ofEntries(
          Map.entry("-D", "-D"),
          Map.entry("-U", "-U"),
          Map.entry("-I", "-I"),
          Map.entry("-isystem", "-isystem"),
          Map.entry("-iquote", "-iquote"),
          Map.entry("-idirafter", "-idirafter"),
          Map.entry("-include", Flags.INCLUDE),
          Map.entry("-mllvm", Flags.LLVM),
          Map.entry("-Xclang", "-Xclang="),
          Map.entry("-Xarch_device", ""),
          Map.entry("--offload-arch", Flags.OFFLOAD_ARCH),
          Map.entry("--toolchain", Flags.TOOLCHAIN));

  /** Other spellings. Each replaces the start of a flag. */
  static final Map<String, String> ALIASES =
      Map.ofEntries(
          Map.entry("-O$", "-O1"),
          Map.entry("-Og$", "-O1"),
          Map.entry("-O4$", "-O3"),
          Map.entry("--std=", "-std="),
          Map.entry("(--amdgpu-target|--cuda-gpu-arch|-mcpu)=(?=gfx)", Flags.OFFLOAD_ARCH),
          Map.entry("-mno-wavefrontsize64$", "-mwavefrontsize32"),
          Map.entry("(-Ofast|--?use_fast_math)$", "-ffast-math"),
          Map.entry("-f(no-)?cuda-flush", "-f$1gpu-flush"),
          Map.entry("-cl-denorms-are-zero$", "-fgpu-flush-denormals-to-zero"),
          Map.entry("-fgpu-inline-threshold=", Flags.LLVM + "-inline-threshold="));

  /** For the host's compiler, the linker or output files, with a value in the next word. */
  static final Set<String> IGNORED_WITH_NEXT =
      Set.of(
          "-o",
          "-x",
          "-L",
          "-l",
          "-MF",
          "-MT",
          "-MQ",
          "-Xlinker",
          "-Xarch_host",
          "-Xoffload-linker");

  /**
   * The same without a value, and what changes no device code here: every build has line tables,
   * one translation unit, and buffered printf.
   */
  static final Pattern IGNORED =
      Pattern.compile(
          "(\\S*/)?(hipcc|amdclang\\+\\+|clang\\+\\+)|[^-\\s]\\S*\\.(hip|cu|cpp|cc|cxx)"
              + "|-[cSv]|-M(D|MD|P)|-x(hip|cu|cuda|c\\+\\+)|-[Ll].+|-Wl,.*|-pthread|-pipe|-shared|-rdynamic|-static-\\S+"
              + "|-g([0-3]|gdb[0-3]?|dwarf(-[2-5])?|line-tables-only|split-dwarf|z)?"
              + "|-f(no-)?(PIC|pic|PIE|pie|gpu-rdc|color-diagnostics|omit-frame-pointer|stack-protector\\S*|exceptions|rtti|math-errno|trapping-math|function-sections|data-sections|hip-new-launch-api)"
              + "|-f(visibility|diagnostics-color|openmp|gpu-default-stream|message-length|use-ld)\\S*"
              + "|-m(arch=(?!gfx).+|tune=.+|64|avx\\S*|s?sse\\S*|fma|f16c|printf-kind=buffered)"
              + "|--(genco|(cuda|offload)-device-only|hip-link|(no-)?offload-(compress|new-driver)|(no-)?gpu-bundle-output)"
              + "|--(rocm-path|hip-path|(rocm|hip)-device-lib-path|gcc-toolchain|gcc-install-dir|rtlib|offload-jobs)=.*|--?unwindlib=.*"
              + "|--?save-temps(=\\w+)?|-parallel-jobs=\\d+|-std=(c|gnu)(\\+\\+1[14]|\\d\\d)"
              + "|(\\S*/)?nvcc|-arch=(sm_\\d+a?|native)|-(rdc|-relocatable-device-code)=true|--?(expt-)?(extended-lambda|relaxed-constexpr)|"
              + HostFlags.LINKER_INPUT);

  /** Flags that restate a default. Each only cancels earlier flags, or their parts. */
  static final Pattern DEFAULTS =
      Pattern.compile(
          "-f(unroll-loops|(slp-)?vectorize|strict-aliasing|honor-(nans|infinities)|signed-zeros|inline(-functions)?|builtin|offload-uniform-block|hip-fp32-correctly-rounded-divide-sqrt)"
              + "|-fno-(fast-math|finite-math-only|unsafe-math-optimizations|gpu-flush-denormals-to-zero|gpu-approx-transcendentals|approx-func|reciprocal-math|associative-math|wrapv)"
              + "|-mno-(cumode|tgsplit|unsafe-fp-atomics)");

  static final List<Rule> RULES = rules();

  private FlagTable() {}

  private static List<Rule> rules() {
    List<Rule> rules =
        new ArrayList<>(
            List.of(
                rule("-O0 to -O3, -Os", "-O[0-3sz]", WITH_IR, ""),
                rule("-D", "(?s)-D.+", WITH_MACROS, ""),
                rule("-U", "-U.+", C, ""),
                rule("-I", "-I.+", WITH_INCLUDES, "$0"),
                rule("-isystem", "-i(system|quote|dirafter).+", C, "$0"),
                rule("-include", Flags.INCLUDE + ".+", C, ""),
                rule("-W...", "-W[\\w=+#-]+|-w|-pedantic(-errors)?", C, "$0"),
                rule("-Rpass", "-Rpass(-missed|-analysis)?(=.+)?", WITH_IR, ""),
                rule("-std=c++17|20|23", "-std=(c|gnu)\\+\\+(17|1z|2[036abc])", HIP, "$0"),
                rule("-cl-std=CL1.2|2.0|3.0", "-cl-std=CL(1\\.[12]|[23]\\.0)", OPENCL, "$0"),
                rule(
                    "-ffp-contract=off|on|fast",
                    "-ffp-contract=(off|on|fast(-honor-pragmas)?)",
                    C_AND_JAVA,
                    "$0"),
                rule("-mllvm OPTION", Flags.LLVM + "-.+", WITH_IR, ""),
                rule("-Xclang OPTION", "-Xclang=(.+)", C, "$1"),
                rule("--offload-arch", Flags.OFFLOAD_ARCH + ".+", ALL, ""),
                rule("--device-link", "(?s)" + Flags.DEVICE_LINK + ".+", HIP, ""),
                rule("--toolchain", Flags.TOOLCHAIN + ".+", ALL, ""),
                rule("-mcode-object-version=4|5|6", Flags.CODE_OBJECT_VERSION + "[456]", ALL, ""),
                rule(
                    "--gpu-max-threads-per-block",
                    "--gpu-max-threads-per-block=\\d{1,4}",
                    HIP,
                    "$0"),
                rule(
                    "-ftemplate-depth",
                    "-f(template|constexpr)-(depth|steps|backtrace-limit)=\\d{1,9}",
                    HIP,
                    "$0"),
                rule("-ferror-limit", "-ferror-limit=(\\d{1,9})", C, "-ferror-limit $1"),
                rule("-fdenormal-fp-math", "-fdenormal-fp-math=(ieee|preserve-sign)", C, "$0"),
                rule(
                    "-fatomic-...",
                    "-f(no-)?atomic-(remote-memory|fine-grained-memory|ignore-denormal-mode)",
                    HIP,
                    "$0"),
                rule(
                    "NAME(PARAMETERS)",
                    "(?s)" + Flags.SIGNATURE + ".+",
                    EnumSet.of(Language.GCN, Language.LLVM),
                    "")));
    plain(rules, EnumSet.of(Language.JAVA), "", Flags.BOUNDS_CHECK);
    plain(rules, EnumSet.of(Language.LLVM), "", Flags.NO_PASSES);
    plain(rules, ALL, "", "-mwavefrontsize32 -mwavefrontsize64 -mcumode -mtgsplit");
    plain(rules, WITH_IR, "", "-fno-vectorize -fno-slp-vectorize");
    rules.add(
        rule(Flags.RECORD_BOUNDS, Flags.RECORD_BOUNDS + "\\d{1,4}(,\\d{1,4}){2}", WITH_IR, ""));
    plain(rules, WITH_IR, "", Flags.MARK_UNWRITTEN);
    plain(rules, WITH_IR, "$0", "-fno-unroll-loops");
    // FastMath tells the front end what these come to together.
    plain(
        rules,
        C,
        "",
        "-ffast-math -ffinite-math-only -funsafe-math-optimizations -fno-honor-nans -fno-honor-infinities -fassociative-math -fno-signed-zeros -freciprocal-math -fapprox-func");
    plain(rules, C, "-relaxed-aliasing", "-fno-strict-aliasing");
    plain(rules, C, "-fdenormal-fp-math-f32=preserve-sign", "-fgpu-flush-denormals-to-zero");
    plain(
        rules,
        C,
        "$0",
        "-fwrapv -fno-inline -fno-inline-functions -fno-builtin -fno-jump-tables -munsafe-fp-atomics -mno-amdgpu-ieee");
    plain(
        rules,
        HIP,
        "$0",
        "-fno-hip-fp32-correctly-rounded-divide-sqrt -fgpu-approx-transcendentals -fgpu-allow-device-init -fgpu-defer-diag -fno-offload-uniform-block");
    plain(
        rules,
        OPENCL,
        "$0",
        "-cl-fp32-correctly-rounded-divide-sqrt -cl-fast-relaxed-math -cl-mad-enable -cl-no-signed-zeros -cl-single-precision-constant -cl-unsafe-math-optimizations -cl-finite-math-only");
    return List.copyOf(rules);
  }

  /** What a rule's {@code shown} stands for. */
  static List<String> spellings(Rule rule) {
    String shown = rule.shown();
    return switch (shown) {
      case "-O0 to -O3, -Os" -> List.of("-O0", "-O1", "-O2", "-O3", "-Os");
      case "-W..." -> List.of("-Wall", "-Wextra", "-Werror", "-w");
      case "-Rpass" -> List.of("-Rpass=", "-Rpass-missed=", "-Rpass-analysis=");
      case "--offload-arch" ->
          Target.all().stream().map(target -> Flags.OFFLOAD_ARCH + target).toList();
      case "-fdenormal-fp-math" -> List.of(shown + "=ieee", shown + "=preserve-sign");
      case "-fatomic-..." ->
          List.of(
              "-fatomic-remote-memory",
              "-fatomic-fine-grained-memory",
              "-fatomic-ignore-denormal-mode");
      default -> {
        // In -std=c++17|20|23 the later values take the place of the first one's last word or
        // number.
        String[] forms = shown.split(" ", 2)[0].split("\\|", -1);
        String stem = forms[0].replaceFirst("([\\d.]+|[a-z]+)$", "");
        yield Stream.concat(
                Stream.of(
                    forms[0]
                        + (rule.pattern().matcher(shown + "=1").matches()
                                && !rule.pattern().matcher(shown + "1").matches()
                            ? "="
                            : "")),
                Stream.of(forms).skip(1).map(value -> stem + value))
            .toList();
      }
    };
  }

  private static Rule rule(String shown, String pattern, Set<Language> languages, String clang) {
    return new Rule(shown, Pattern.compile(pattern), languages, clang);
  }

  private static void plain(List<Rule> rules, Set<Language> languages, String clang, String flags) {
    for (String flag : flags.split(" ", -1)) {
      rules.add(rule(flag, Pattern.quote(flag), languages, clang));
    }
  }
}
