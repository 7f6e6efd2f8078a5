package org.wavebook.runtime.internal.memory;

import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.wavebook.runtime.spi.Backend;
import org.wavebook.runtime.spi.Dispatch;

/**
 * A copy of a launch's memory on another device, which closing frees: its buffers, those behind
 * stored pointers, and its module's variables. Pointers in the copy lead to the copy.
 */
public final class Mirror implements AutoCloseable {
  private final LaunchMemory memory;
  private final Map<Allocation, Allocation> copies = new LinkedHashMap<>();

  /**
   * Copies it.
   *
   * @param variables those of the module that is to run on {@code backend}
   * @param relocated the symbols of the variables that hold addresses of that module's code
   */
  public Mirror(LaunchMemory memory, Backend backend, ModuleData variables, Set<String> relocated) {
    this.memory = memory;
    try {
      Map<String, Allocation> theirs = variables.variables();
      memory
          .module()
          .variables()
          .forEach(
              (name, own) -> {
                Allocation other = theirs.get(name);
                if (other != null && other.bytes() == own.bytes() && !relocated.contains(name)) {
                  copies.put(own, other);
                }
              });
      List<Allocation> pointees = new ArrayList<>(copies.keySet());
      Collection<Allocation> behindPointers = memory.behindPointers();
      pointees.addAll(behindPointers);
      Stream.concat(memory.allocations(_ -> true).stream(), behindPointers.stream())
          .forEach(own -> copies.computeIfAbsent(own, _ -> Allocation.of(backend, own.bytes())));
      Pointees moved = new Pointees(memory.indirect() ? pointees : List.of());
      copies.forEach((own, copy) -> fill(copy, own, moved));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private void fill(Allocation copy, Allocation own, Pointees moved) {
    own.readInChunks(
        (chunk, offset) -> {
          moved.forEachPointer(
              chunk,
              (pointee, at) -> {
                long word = chunk.get(ValueLayout.JAVA_LONG_UNALIGNED, at);
                long base = Objects.requireNonNull(copies.get(pointee)).address();
                chunk.set(ValueLayout.JAVA_LONG_UNALIGNED, at, word - pointee.address() + base);
              });
          copy.memory().write(offset, chunk);
        });
  }

  /** The launch, as this kernel on the copies. */
  public Dispatch dispatch(Dispatch original, Backend.Function function) {
    return redirect(original, function, memory.uses(), copies);
  }

  /** A dispatch whose arguments point to the copies of those buffers that have one. */
  public static Dispatch redirect(
      Dispatch original,
      Backend.Function function,
      List<LaunchMemory.Use> uses,
      Map<Allocation, Allocation> copies) {
    List<byte[]> arguments = original.arguments().stream().map(byte[]::clone).toList();
    Map<Long, Long> moved = new HashMap<>();
    for (LaunchMemory.Use use : uses) {
      long address =
          copies.getOrDefault(use.allocation(), use.allocation()).address() + use.offset();
      moved.put(use.address(), address);
      ByteBuffer old = littleEndian(original.arguments().get(use.argument()));
      for (int at = 0; at + Long.BYTES <= old.limit(); at++) {
        if (old.getLong(at) == use.address()) {
          littleEndian(arguments.get(use.argument())).putLong(at, address);
        }
      }
    }
    return new Dispatch(
        original.kernelName(),
        function,
        original.grid(),
        original.block(),
        original.dynamicLdsBytes(),
        arguments,
        original.buffers().stream()
            .map(
                p ->
                    new Dispatch.Pointer(
                        p.parameter(),
                        moved.getOrDefault(p.address(), 0L),
                        p.elementBytes(),
                        p.length()))
            .toList(),
        original.ldsSetting());
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public void close() {
    copies.values().forEach(Allocation::close);
  }
}
