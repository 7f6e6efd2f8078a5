package org.wavebook.compiler.worker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;
import org.wavebook.compiler.CompileException;

/**
 * Links bitcode libraries. Reading their symbol tables takes longer than the rest, so the part that
 * a module needs is kept for the next one that needs the same, as an edited cell does.
 */
final class LibraryLinker {
  private static final int MAX_EXTRACTS = 16;
  private static final String GENERIC_SPACE = "U3AS0";
  private static final Pattern ISA =
      Pattern.compile("gfx(\\d{1,2}?)(?:(\\d)(\\p{XDigit})|-(?:(\\d)-)?generic)");
  private static final SequencedMap<String, byte[]> EXTRACTS = new LinkedHashMap<>(16, 0.75f, true);

  private LibraryLinker() {}

  static void link(LLVMModuleRef module, List<Path> libraries, String cpu) throws IOException {
    List<LLVMValueRef> needed =
        Stream.concat(
                Ir.undefined(module).stream(),
                Ir.variables(module).stream().filter(v -> !Ir.isDefined(v)))
            .toList();
    String key =
        cpu
            + libraries.stream().map(path -> path + ":" + path.toFile().lastModified()).toList()
            + needed.stream().map(Ir::name).toList();
    byte[] extract = EXTRACTS.get(key);
    if (extract == null) {
      extract = extract(module, needed, libraries, cpu);
      EXTRACTS.put(key, extract);
      if (EXTRACTS.size() > MAX_EXTRACTS) {
        EXTRACTS.pollFirstEntry();
      }
    }
    linkOne(module, extract, "the device libraries");
  }

  /** The bitcode of what the libraries define for these declarations. */
  private static byte[] extract(
      LLVMModuleRef like, List<LLVMValueRef> needed, List<Path> libraries, String cpu)
      throws IOException {
    LLVMModuleRef part =
        LLVM.LLVMModuleCreateWithNameInContext("libraries", LLVM.LLVMGetModuleContext(like));
    try {
      copyTarget(like, part);
      for (LLVMValueRef global : needed) {
        if (LLVM.LLVMIsAFunction(global) != null) {
          LLVM.LLVMAddFunction(part, Ir.name(global), LLVM.LLVMGlobalGetValueType(global));
        } else if (Ir.name(global).startsWith("__oclc_")) {
          LLVM.LLVMAddGlobalInAddressSpace(
              part,
              LLVM.LLVMGlobalGetValueType(global),
              Ir.name(global),
              LLVM.LLVMGetPointerAddressSpace(LLVM.LLVMTypeOf(global)));
        }
      }
      for (Path library : libraries) {
        linkOne(part, Files.readAllBytes(library), library.toString());
      }
      defineIsaVersion(part, cpu);
      return BackEnd.take(LLVM.LLVMWriteBitcodeToMemoryBuffer(part));
    } finally {
      LLVM.LLVMDisposeModule(part);
    }
  }

  private static void linkOne(LLVMModuleRef module, byte[] library, String name) {
    LLVMModuleRef lazy = new LLVMModuleRef();
    if (LLVM.LLVMGetBitcodeModuleInContext2(
            LLVM.LLVMGetModuleContext(module), BackEnd.buffer(library, "library"), lazy)
        != 0) {
      throw new CompileException(
          "LLVM %s cannot read %s. %s".formatted(Llvm.major(), name, Libraries.CURE));
    }
    copyTarget(module, lazy);
    renameForGenericPointers(module, lazy);
    // The linker takes a definition of this kind only if something refers to it.
    Ir.functions(lazy).stream()
        .filter(f -> LLVM.LLVMGetLinkage(f) == LLVM.LLVMExternalLinkage && Ir.isDefined(f))
        .forEach(f -> LLVM.LLVMSetLinkage(f, LLVM.LLVMLinkOnceODRLinkage));
    if (LLVM.LLVMLinkModules2(module, lazy) != 0) {
      throw new CompileException(
          "LLVM %s cannot link %s. %s".formatted(Llvm.major(), name, Libraries.CURE));
    }
  }

  /**
   * Older clangs mangle a generic pointer of OpenCL with its address space, and newer ones without.
   * The library's function gets the name that the module calls it by.
   */
  private static void renameForGenericPointers(LLVMModuleRef module, LLVMModuleRef library) {
    Map<String, String> wanted = new HashMap<>();
    Ir.functions(module).stream()
        .filter(function -> !Ir.isDefined(function))
        .map(Ir::name)
        .filter(name -> name.startsWith("_Z") && LLVM.LLVMGetNamedFunction(library, name) == null)
        .forEach(name -> wanted.put(withoutGenericSpace(name), name));
    for (LLVMValueRef function :
        wanted.isEmpty() ? List.<LLVMValueRef>of() : Ir.functions(library)) {
      String own = Ir.name(function);
      String name = own.contains(GENERIC_SPACE) ? wanted.get(withoutGenericSpace(own)) : null;
      if (name != null) {
        LLVM.LLVMSetValueName(function, name);
      }
    }
  }

  /** The qualifier also shifts the numbers of the substitutions after it, so those go too. */
  private static String withoutGenericSpace(String mangled) {
    return mangled.replace(GENERIC_SPACE, "").replaceAll("S\\d+_", "S_");
  }

  private static void copyTarget(LLVMModuleRef from, LLVMModuleRef to) {
    LLVM.LLVMSetTarget(to, LLVM.LLVMGetTarget(from));
    LLVM.LLVMSetDataLayout(to, LLVM.LLVMGetDataLayoutStr(from));
  }

  /** Libraries that are older than a processor have no oclc_isa_version file for it. */
  private static void defineIsaVersion(LLVMModuleRef part, String cpu) {
    LLVMValueRef version = LLVM.LLVMGetNamedGlobal(part, "__oclc_ISA_version");
    Matcher isa = ISA.matcher(cpu);
    if (version != null && !Ir.isDefined(version) && isa.matches()) {
      int number = 1000 * digits(isa, 1) + 100 * (digits(isa, 2) + digits(isa, 4)) + digits(isa, 3);
      LLVM.LLVMSetInitializer(
          version, LLVM.LLVMConstInt(LLVM.LLVMGlobalGetValueType(version), number, 0));
      LLVM.LLVMSetLinkage(version, LLVM.LLVMLinkOnceODRLinkage);
      LLVM.LLVMSetGlobalConstant(version, 1);
    }
  }

  private static int digits(Matcher isa, int group) {
    return isa.group(group) == null ? 0 : Integer.parseInt(isa.group(group), group == 1 ? 10 : 16);
  }
}
