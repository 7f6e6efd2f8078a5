package org.wavebook.compiler.api;

import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.wavebook.isa.object.Line;

/**
 * The optimised IR that went into code generation.
 *
 * @param text the whole module, without debug information
 * @param definitions each function and variable, by symbol
 * @param marks what the IR says of instructions, and their machine code does not
 * @param traits what the source of each kernel had before it was optimised, by symbol
 */
public record IrModule(
    String text,
    Map<String, Definition> definitions,
    Set<Marked> marks,
    Map<String, Set<SourceTrait>> traits)
    implements Serializable {
  /** For code that never was IR. */
  public static final IrModule NONE = new IrModule("", Map.of(), Set.of(), Map.of());

  /** Something in a kernel's source that the checks need a build of their own to judge. */
  public enum SourceTrait {
    /** An array, or a variable whose address is taken. */
    ARRAYS,
    /** A local variable that some path may read before it is set, or a block of the heap. */
    UNSET_VARIABLES,
    /** A struct, a vector or a {@code memcpy}, of which only a part need have been written. */
    AGGREGATES
  }

  /** A property of an IR instruction that the checks need. */
  public enum Mark {
    ATOMIC_LOAD,
    ATOMIC_STORE,
    VOLATILE_STORE,
    /** The intrinsic readlane, unlike the reloads of spilt SGPRs. */
    READ_LANE,
    /** A division, or a call of a function that gives a float: one operation in the source. */
    MATHS,
    /** The call of a library's function from numbers to a float, if no other code has its place. */
    LIBRARY_MATHS,
    INLINE_ASSEMBLY
  }

  /**
   * A mark, for the machine instructions of a function that have this innermost location.
   *
   * @param function "" for any
   * @param assembly the text of inline assembly, or ""
   */
  public record Marked(String function, int line, int column, Mark mark, String assembly)
      implements Serializable {}

  /** The text of a function or variable, and the symbols that it refers to. */
  public record Definition(List<Line> lines, List<String> uses) implements Serializable {}

  /** Whether the kernel with this symbol, or a function that it reaches, has a trait. */
  public boolean has(String symbol, SourceTrait trait) {
    return traits.getOrDefault(symbol, Set.of()).contains(trait);
  }

  /** {@code symbol}, then everything that it reaches. */
  public Set<String> reachedFrom(String symbol) {
    Set<String> reached = new LinkedHashSet<>();
    Deque<String> open = new ArrayDeque<>(List.of(symbol));
    while (!open.isEmpty()) {
      String next = open.remove();
      Definition definition = definitions.get(next);
      if (definition != null && reached.add(next)) {
        open.addAll(definition.uses());
      }
    }
    return reached;
  }

  /** The lines of {@code symbol} and of everything that it reaches. */
  public List<Line> listing(String symbol) {
    List<Line> lines = new ArrayList<>();
    for (String reached : reachedFrom(symbol)) {
      if (!lines.isEmpty()) {
        lines.add(new Line("", 0));
      }
      lines.addAll(definitions.getOrDefault(reached, new Definition(List.of(), List.of())).lines());
    }
    return lines;
  }
}
