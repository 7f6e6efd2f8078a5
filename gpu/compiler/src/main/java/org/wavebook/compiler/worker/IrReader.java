package org.wavebook.compiler.worker;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.llvm.LLVM.LLVMMetadataRef;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;
import org.wavebook.compiler.api.IrModule;
import org.wavebook.isa.object.Line;

/** Prints a module for people, with the source line of each instruction. */
final class IrReader {
  private static final Set<Integer> ACCESSES =
      Set.of(LLVM.LLVMLoad, LLVM.LLVMStore, LLVM.LLVMAtomicRMW, LLVM.LLVMAtomicCmpXchg);

  private final MainFile mainFile;
  private final Map<Long, String> paths = new HashMap<>();

  IrReader(MainFile mainFile) {
    this.mainFile = mainFile;
  }

  /** Also moves the lines of {@code module}'s instructions, as {@link #lines} does. */
  IrModule read(LLVMModuleRef module) {
    return read(module, Map.of(), Set.of());
  }

  /** The same, with what was known of the module before it was optimised. */
  IrModule read(
      LLVMModuleRef module,
      Map<String, Set<IrModule.SourceTrait>> traits,
      Set<IrModule.Marked> earlier) {
    Set<IrModule.Marked> marks = new HashSet<>(earlier);
    Map<String, List<List<Integer>>> sourceLines = new HashMap<>();
    for (LLVMValueRef function : Ir.functions(module)) {
      markUnplacedAccesses(function);
      sourceLines.put(
          Ir.name(function), Ir.instructions(function).stream().map(this::lines).toList());
      IrMarks.collect(function, marks);
    }
    LLVMModuleRef copy = LLVM.LLVMCloneModule(module);
    try {
      LLVM.LLVMStripModuleDebugInfo(copy);
      List<LLVMValueRef> globals =
          Stream.concat(Ir.functions(copy).stream(), Ir.variables(copy).stream()).toList();
      Map<String, Set<String>> uses = new HashMap<>();
      globals.forEach(global -> recordUses(global, Ir.name(global), uses));
      Map<String, IrModule.Definition> definitions = new HashMap<>();
      for (LLVMValueRef global : globals) {
        if (Ir.isDefined(global) || LLVM.LLVMIsAFunction(global) == null) {
          String name = Ir.name(global);
          definitions.put(
              name,
              new IrModule.Definition(
                  print(global, sourceLines.getOrDefault(name, List.of())),
                  List.copyOf(uses.getOrDefault(name, Set.of()))));
        }
      }
      return new IrModule(Ir.take(LLVM.LLVMPrintModuleToString(copy)), definitions, marks, traits);
    } finally {
      LLVM.LLVMDisposeModule(copy);
    }
  }

  /**
   * A pass that hoists an instruction drops its location, and it would then inherit the line of
   * whatever stands before it. That suits branches and copies, but an access gets line 0.
   */
  private static void markUnplacedAccesses(LLVMValueRef function) {
    LLVMMetadataRef scope = LLVM.LLVMGetSubprogram(function);
    for (LLVMValueRef instruction :
        scope == null ? List.<LLVMValueRef>of() : Ir.instructions(function)) {
      if (ACCESSES.contains(LLVM.LLVMGetInstructionOpcode(instruction))
          && LLVM.LLVMInstructionGetDebugLoc(instruction) == null) {
        Ir.setLineZero(instruction, scope);
      }
    }
  }

  /** The innermost line of the main file that an instruction came from, or 0. */
  int claim(LLVMValueRef instruction) {
    return lines(instruction).stream().findFirst().orElse(0);
  }

  /**
   * The lines of the main file along an instruction's inlined-at chain. Code from a device header
   * is moved to the call, which keeps the DWARF small.
   */
  private List<Integer> lines(LLVMValueRef instruction) {
    List<Integer> lines = new ArrayList<>();
    boolean placed = false;
    for (LLVMMetadataRef location :
        Ir.chain(LLVM.LLVMInstructionGetDebugLoc(instruction), LLVM::LLVMDILocationGetInlinedAt)) {
      LLVMMetadataRef scope = LLVM.LLVMDILocationGetScope(location);
      String path = paths.computeIfAbsent(scope.address(), _ -> pathOf(scope));
      int line = LLVM.LLVMDILocationGetLine(location);
      if (!placed && !isDeviceHeader(path)) {
        LLVM.LLVMInstructionSetDebugLoc(instruction, location);
        placed = true;
      }
      if (line > 0 && mainFile.is(path) && !lines.contains(line)) {
        lines.add(line);
      }
    }
    return lines;
  }

  /** Whether an instruction has a line that {@link #lines} will not move. */
  boolean keepsLocation(LLVMValueRef instruction) {
    return LLVM.LLVMGetDebugLocLine(instruction) > 0
        && !isDeviceHeader(
            pathOf(LLVM.LLVMDILocationGetScope(LLVM.LLVMInstructionGetDebugLoc(instruction))));
  }

  /** Whether a function is one of Wavebook's own. */
  static boolean isInDeviceHeader(LLVMValueRef function) {
    LLVMMetadataRef scope = LLVM.LLVMGetSubprogram(function);
    return scope != null && isDeviceHeader(pathOf(scope));
  }

  private static boolean isDeviceHeader(String path) {
    return path.contains("/include/wavebook/") || path.contains("/include/hip/");
  }

  /** The path of a scope's file, as llvm-symbolizer would print it. */
  static String pathOf(LLVMMetadataRef scope) {
    LLVMMetadataRef file = LLVM.LLVMDIScopeGetFile(scope);
    if (file == null) {
      return "";
    }
    try (IntPointer length = new IntPointer(1)) {
      String name = Ir.text(LLVM.LLVMDIFileGetFilename(file, length), length.get());
      String folder = Ir.text(LLVM.LLVMDIFileGetDirectory(file, length), length.get());
      return name.startsWith("/") || folder.isEmpty()
          ? name
          : folder.replaceFirst("/?$", "/") + name;
    }
  }

  /** Notes {@code symbol} under each function or variable that uses {@code value}. */
  private static void recordUses(LLVMValueRef value, String symbol, Map<String, Set<String>> uses) {
    for (LLVMValueRef user : Ir.users(value)) {
      LLVMValueRef owner =
          LLVM.LLVMIsAInstruction(user) != null
              ? Ir.functionOf(user)
              : LLVM.LLVMIsAGlobalValue(user);
      if (owner == null) {
        recordUses(user, symbol, uses);
      } else {
        uses.computeIfAbsent(Ir.name(owner), _ -> new LinkedHashSet<>()).add(symbol);
      }
    }
  }

  /** The printer starts each instruction two spaces in; only a switch goes on over more lines. */
  private static List<Line> print(LLVMValueRef global, List<List<Integer>> sourceLines) {
    List<Line> lines = new ArrayList<>();
    Iterator<List<Integer>> next = sourceLines.iterator();
    List<Integer> line = List.of();
    for (String text : Ir.take(LLVM.LLVMPrintValueToString(global)).strip().lines().toList()) {
      if (!text.startsWith("  ")) {
        line = List.of();
      } else if (text.charAt(2) != ' ' && text.charAt(2) != ']') {
        line = next.next();
      }
      if (!text.startsWith("; Function Attrs")) {
        lines.add(Line.of(text.replaceFirst(" +; preds", "  ; preds"), line));
      }
    }
    return lines;
  }
}
