package org.wavebook.compiler.worker;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;
import org.wavebook.base.Settings;
import org.wavebook.compiler.CompileException;
import org.wavebook.compiler.Language;
import org.wavebook.compiler.api.DeviceLibraries;
import org.wavebook.compiler.api.FastMath;
import org.wavebook.compiler.api.Source;

/** Links what a module needs from the device libraries, and nothing if it needs nothing. */
record Libraries(DeviceLibraries places, Source source, Machine machine) {
  static final String CURE =
      "./wavebook installs the device libraries, given micromamba, mamba or conda; or set %s to the bitcode folder of rocm-device-libs 6.4."
          .formatted(Settings.DEVICE_LIBS.variable());

  /**
   * The code generator expands pow as exp2(y * log2(x)), which is NaN for a negative x. LLVM 20
   * takes exp10 of a half for exp. The library's functions replace both.
   */
  private static final Pattern WRONGLY_EXPANDED =
      Pattern.compile("llvm\\.(?<name>pow|exp10(?=.*f16))\\.(?<vector>v\\d+)?(?<type>f16|f32|f64)");

  /** Returns the files that it read. */
  List<Path> link(BackEnd backEnd) throws IOException {
    if (machine.isAmd()
        && Ir.undefined(backEnd.module()).stream().anyMatch(f -> Ir.name(f).equals("printf"))) {
      // LLVM would turn OpenCL's printf into calls of the library only after it was linked.
      backEnd.run("function(sroa),amdgpu-printf-runtime-binding");
    }
    if (machine.isAmd()) {
      callLibraryForIntrinsics(backEnd);
      keepPowr(backEnd.module());
    }
    List<Path> read = files(backEnd);
    backEnd.link(read);
    return read;
  }

  private static void callLibraryForIntrinsics(BackEnd backEnd) {
    if (Ir.functions(backEnd.module()).stream()
        .map(function -> WRONGLY_EXPANDED.matcher(Ir.name(function)))
        .anyMatch(name -> name.matches() && name.group("vector") != null)) {
      backEnd.run("function(scalarizer)");
    }
    for (LLVMValueRef function : Ir.functions(backEnd.module())) {
      Matcher intrinsic = WRONGLY_EXPANDED.matcher(Ir.name(function));
      if (intrinsic.matches() && intrinsic.group("vector") == null) {
        String name = "__ocml_%s_%s".formatted(intrinsic.group("name"), intrinsic.group("type"));
        LLVMValueRef declared = LLVM.LLVMGetNamedFunction(backEnd.module(), name);
        LLVM.LLVMReplaceAllUsesWith(
            function,
            declared != null
                ? declared
                : LLVM.LLVMAddFunction(
                    backEnd.module(), name, LLVM.LLVMGlobalGetValueType(function)));
      }
    }
  }

  /**
   * LLVM folds OpenCL's powr with a constant exponent as if it were pow, which has no NaN there.
   */
  private static void keepPowr(LLVMModuleRef module) {
    String name = "nobuiltin";
    int kind = LLVM.LLVMGetEnumAttributeKindForName(name, name.length());
    Ir.undefined(module).stream()
        .filter(function -> Ir.name(function).startsWith("_Z4powr"))
        .flatMap(function -> Ir.users(function).stream())
        .filter(call -> LLVM.LLVMIsACallInst(call) != null)
        .filter(call -> (LLVM.LLVMGetFastMathFlags(call) & LLVM.LLVMFastMathNoNaNs) == 0)
        .forEach(
            call ->
                LLVM.LLVMAddCallSiteAttribute(
                    call,
                    LLVM.LLVMAttributeFunctionIndex,
                    LLVM.LLVMCreateEnumAttribute(LLVM.LLVMGetModuleContext(module), kind, 0)));
  }

  /** The libraries that the module needs, each before those that it uses. */
  List<Path> files(BackEnd backEnd) {
    return machine.isAmd() ? amd(backEnd) : nvidia(backEnd);
  }

  /**
   * Once the optimiser has dropped what is dead, a call to a mere declaration is an error on its
   * line.
   */
  void requireDefinitions(BackEnd backEnd, IrReader reader) {
    for (LLVMValueRef function : Ir.undefined(backEnd.module())) {
      String name = Ir.name(function);
      // The code generator lowers OpenCL's printf, and NVIDIA's driver provides the others.
      if (machine.isAmd()
          ? name.equals("printf")
          : name.matches("vprintf|__assertfail|malloc|free|__nvvm_reflect")) {
        continue;
      }
      int line =
          Ir.users(function).stream()
              .filter(user -> LLVM.LLVMIsAInstruction(user) != null)
              .mapToInt(reader::claim)
              .max()
              .orElse(0);
      String problem = "is declared, but has no body in this source";
      if (source.language() == Language.HIP && !source.isCell()) {
        problem += ". If another file of the program has it, give -fgpu-rdc.";
      }
      if (machine.isAmd() && isAmdLibrary(name) && places.amd().isEmpty()) {
        problem = "is in the device libraries, which are missing. " + CURE;
      } else if (name.startsWith("__nv_") && places.nvidia().isEmpty()) {
        problem = "is in NVIDIA's libdevice, which is missing. Set CUDA_HOME to a CUDA toolkit.";
      }
      boolean intrinsic = name.startsWith("llvm.");
      String reason =
          "the function %s %s"
              .formatted(
                  MetadataTypes.readable(name),
                  intrinsic ? "is no intrinsic of LLVM " + Llvm.major() : problem);
      String text = "%s%s: error: %s".formatted(source.name(), line > 0 ? ":" + line : "", reason);
      throw intrinsic ? DiagnosticParser.failure(text, reason) : new CompileException(text);
    }
  }

  private boolean isAmdLibrary(String function) {
    return function.matches("__(ocml|ockl|printf)_.*")
        || (source.language() != Language.HIP && function.matches("_Z.*|printf"));
  }

  private List<Path> nvidia(BackEnd backEnd) {
    boolean needed =
        Ir.undefined(backEnd.module()).stream().anyMatch(f -> Ir.name(f).startsWith("__nv_"));
    return needed && !places.nvidia().isEmpty() ? List.of(Path.of(places.nvidia())) : List.of();
  }

  /** Each library comes before those that it uses; the last ones hold the control constants. */
  private List<Path> amd(BackEnd backEnd) {
    List<String> needed =
        Ir.undefined(backEnd.module()).stream().map(Ir::name).filter(this::isAmdLibrary).toList();
    if (needed.isEmpty() || places.amd().isEmpty()) {
      return List.of();
    }
    List<String> flags = source.flags();
    Set<FastMath> math = FastMath.of(flags);
    boolean fast =
        math.size() == FastMath.values().length || flags.contains("-cl-fast-relaxed-math");
    boolean rounded =
        source.language() == Language.OPENCL
            ? flags.contains("-cl-fp32-correctly-rounded-divide-sqrt")
            : !flags.contains("-fno-hip-fp32-correctly-rounded-divide-sqrt");
    List<String> names =
        new ArrayList<>(
            needed.stream().allMatch(name -> name.matches("__(ocml|ockl)_.*"))
                ? List.of()
                : List.of("opencl"));
    names.addAll(
        List.of(
            "ocml",
            "ockl",
            "oclc_isa_version_" + machine.cpu().substring("gfx".length()),
            "oclc_abi_version_" + 100 * machine.codeObjectVersion(),
            control("wavefrontsize64", machine.waveSize() == 64),
            control("daz_opt", flags.contains("-fgpu-flush-denormals-to-zero")),
            control(
                "finite_only",
                fast || math.containsAll(Set.of(FastMath.NO_INFINITIES, FastMath.NO_NANS))),
            control("unsafe_math", fast),
            control("correctly_rounded_sqrt", rounded)));
    return names.stream()
        .map(name -> Path.of(places.amd(), name + ".bc"))
        .filter(path -> path.toFile().isFile())
        .toList();
  }

  private static String control(String name, boolean on) {
    return "oclc_" + name + (on ? "_on" : "_off");
  }
}
