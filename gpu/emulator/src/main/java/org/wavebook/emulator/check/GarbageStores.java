package org.wavebook.emulator.check;

import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.wavebook.compiler.api.CopyMarker;
import org.wavebook.emulator.machine.Accesses;
import org.wavebook.emulator.machine.AddressSpace;
import org.wavebook.emulator.observe.LoadedInstruction;
import org.wavebook.runtime.Finding;

/**
 * Judges the garbage among the data of a store or an atomic. LDS and scratch memory just keep it,
 * since code exchanges whole tiles of which only some elements count. In global memory it is a
 * finding, unless it is the padding or a spare part of a struct that was only copied.
 */
final class GarbageStores {
  /**
   * The copy that a wave is making, between two {@link CopyMarker}s. The fields have a bit a lane.
   */
  private static final class Copy {
    long lanes;
    long hasWritten;
    long hasGarbage;
    long lacksMember;
    @Nullable GarbageOrigin origin;
    @Nullable LoadedInstruction store;
  }

  private static final String DECIDED = "a value that is stored";

  private final Reporter reporter;
  private final @Nullable Reporter holder;
  private final @Nullable SourceGarbage source;
  private final UndefinedBits[] doubts;
  private final Copy[] copies;

  GarbageStores(Reporter reporter, UndefinedBits[] doubts, GarbagePolicy policy) {
    this.reporter = reporter;
    this.doubts = doubts;
    holder = policy.held() == null ? null : new Reporter(reporter.subject, policy.held());
    source = policy.source();
    copies = Stream.generate(Copy::new).limit(doubts.length).toArray(Copy[]::new);
  }

  /**
   * Whether memory other than scratch memory keeps garbage from there, for a later use to count.
   */
  static boolean isFromMemory(GarbageOrigin origin) {
    return switch (origin.kind()) {
      case UNWRITTEN_LOCAL, UNWRITTEN_LDS, UNWRITTEN_GLOBAL -> true;
      default -> false;
    };
  }

  /** These lanes have loaded from an address, which may be a marker's. */
  void loaded(int number, long exec, long address) {
    if (source == null) {
      return;
    }
    Copy copy = copies[number];
    if (address == source.marker + CopyMarker.BEGIN) {
      copy.lanes |= exec;
      copy.hasWritten &= ~exec;
      copy.hasGarbage &= ~exec;
      copy.lacksMember &= ~exec;
    } else if (address == source.marker + CopyMarker.END) {
      long bad = copy.lanes & exec & copy.hasGarbage & (~copy.hasWritten | copy.lacksMember);
      if (bad != 0 && copy.origin != null && copy.store != null) {
        copy.origin.report(reporter, number, copy.store, bad, DECIDED);
      }
      copy.lanes &= ~exec;
    }
  }

  /** These lanes have stored data that are not in doubt, outside scratch memory. */
  void storedDefined(int number, long exec, long address) {
    copies[number].hasWritten |= showsMember(address) ? 0 : exec;
  }

  private boolean showsMember(long address) {
    return source != null && address == source.marker + CopyMarker.MEMBER;
  }

  /** Judges an instruction that has an input in doubt, and tells whether it has reported it. */
  boolean judge(int number, InstructionFacts facts, Accesses accesses) {
    long judged = 0;
    for (int i = 0; i < accesses.size(); i++) {
      int lane = accesses.lane(i);
      long address = accesses.address(i);
      if (showsMember(address)) {
        judgeMember(number, facts, lane, facts.bitsMoved(accesses.bytes(i)));
      } else if ((judged >>> lane & 1) == 0 && !AddressSpace.near(address, AddressSpace.SCRATCH)) {
        judged |= 1L << lane;
        boolean keeps = AddressSpace.near(address, AddressSpace.LDS) && !facts.atomic;
        if (judge(number, facts, lane, facts.bitsMoved(accesses.bytes(i)), keeps)) {
          return true;
        }
      }
    }
    return false;
  }

  /** A member is lacking if no bit of it is written, since it may be a word of bit fields. */
  private void judgeMember(int number, InstructionFacts facts, int lane, int bits) {
    UndefinedBits own = doubts[number];
    Copy copy = copies[number];
    GarbageOrigin origin = own.origin(facts.data[0], facts.step);
    if (!origin.mayBeSpare()
        && IntStream.of(facts.data)
            .allMatch(register -> (own.difference(register, lane) & bits) == bits)) {
      copy.lacksMember |= 1L << lane;
      copy.origin = origin;
    }
  }

  private boolean judge(int number, InstructionFacts facts, int lane, int bits, boolean keeps) {
    UndefinedBits own = doubts[number];
    Copy copy = copies[number];
    long self = 1L << lane;
    GarbageOrigin origin = null;
    boolean isComputed = false;
    boolean hasDefinedRegister = false;
    for (int register : facts.data) {
      int difference = own.difference(register, lane) & bits;
      int garbage = source == null ? difference : UndefinedBits.withoutPadding(difference);
      hasDefinedRegister |= difference == 0;
      copy.hasWritten |= UndefinedBits.hasWrittenBit(difference | ~bits) ? self : 0;
      if (garbage != 0 && !isComputed) {
        GarbageOrigin its = own.origin(register, facts.step);
        isComputed = its.isComputed() && !UndefinedBits.isWholeBytes(garbage);
        origin = origin == null || isComputed ? its : origin;
      }
    }
    if (origin == null || (keeps && isFromMemory(origin))) {
      return false;
    }
    boolean isUndef = origin.kind() == Finding.Kind.UNWRITTEN_REGISTER && !facts.isAssembly;
    if (!isComputed && (facts.isStore() || facts.swaps) && (isUndef || isFromMemory(origin))) {
      // A compiler stores registers that it never wrote as padding, beside a struct's members.
      if (facts.isAssembly
          ? startsWithMember(own, facts, lane, bits)
          : isUndef && hasDefinedRegister) {
        return false;
      } else if ((copy.lanes & self) != 0) {
        copy.hasGarbage |= self;
        copy.origin = origin;
        copy.store = facts.step;
        return false;
      } else if (holder != null && !facts.isAssembly) {
        holder.block = reporter.block;
        origin.report(holder, number, facts.step, self, DECIDED);
        return false;
      }
    }
    origin.report(reporter, number, facts.step, self, DECIDED);
    return true;
  }

  /** All that machine code shows of padding is that it is never a struct's first byte. */
  private static boolean startsWithMember(
      UndefinedBits own, InstructionFacts facts, int lane, int bits) {
    int first = own.difference(facts.data[0], lane) >>> Integer.numberOfTrailingZeros(bits) & 0xff;
    return first != UndefinedBits.GARBAGE_BYTE;
  }
}
