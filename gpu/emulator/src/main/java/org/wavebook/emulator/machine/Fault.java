package org.wavebook.emulator.machine;

/** Ends a launch. Whoever runs the wave adds the instruction and the work-item. */
public class Fault extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int lane;

  /** A fault of one lane, which {@code what} describes as a noun phrase. */
  public Fault(String what, int lane) {
    super(what, null, false, false);
    this.lane = lane;
  }

  /** The lane at fault. */
  public int lane() {
    return lane;
  }

  /** An access that no memory lies behind. */
  public static final class BadAccess extends Fault {
    private static final long serialVersionUID = 1L;

    private final long address;
    private final int bytes;
    private final boolean write;

    BadAccess(long address, int bytes, boolean write, int lane) {
      super(
          "a %s of %s byte%s".formatted(write ? "write" : "read", bytes, bytes == 1 ? "" : "s"),
          lane);
      this.address = address;
      this.bytes = bytes;
      this.write = write;
    }

    /** Whether it is a store or an atomic. */
    public boolean isWrite() {
      return write;
    }

    /** Its length. */
    public int bytes() {
      return bytes;
    }

    /** The flat address of its first byte. */
    public long address() {
      return address;
    }
  }
}
