package org.wavebook.runtime;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import org.wavebook.WavebookException;
import org.wavebook.base.Internal;
import org.wavebook.runtime.internal.arrays.Elements;
import org.wavebook.runtime.internal.arrays.JavaArrays;
import org.wavebook.runtime.internal.memory.Allocation;

/**
 * An array in a device's memory, with a type and a row-major shape. It is freed when it is closed,
 * or some time after nothing refers to it. {@link Device} makes them.
 */
public abstract sealed class DeviceBuffer implements AutoCloseable {
  private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

  private final BufferView data;

  private DeviceBuffer(BufferView data) {
    this.data = data;
  }

  static DeviceBuffer of(BufferView view) {
    return switch (view.type()) {
      case BOOL, BYTE, UBYTE -> new OfByte(view);
      case SHORT, USHORT -> new OfShort(view);
      case INT, UINT -> new OfInt(view);
      case LONG, ULONG -> new OfLong(view);
      case FLOAT -> new OfFloat(view);
      case DOUBLE -> new OfDouble(view);
      default -> new OfHalf(view);
    };
  }

  /** The elements from {@code from} up to {@code to}, in one dimension and the same memory. */
  public abstract DeviceBuffer slice(long from, long to);

  /** The same memory with another shape. One size may be -1, for what the others leave. */
  public abstract DeviceBuffer reshape(long... shape);

  /** The same bits, taken as another type. One of another size changes the last dimension. */
  public final DeviceBuffer view(ElementType type) {
    return of(data.as(type));
  }

  /** A new buffer of the same shape, with the values converted to another type. */
  public final DeviceBuffer to(ElementType type) {
    return Buffers.create(device(), type, data.dimensions(), data::convertTo);
  }

  /** The device that holds it. */
  public final Device device() {
    return DeviceShare.resolve(data.storage().device()).plain();
  }

  /** What it holds. */
  public final ElementType type() {
    return data.type();
  }

  /** The size along each axis; none for a scalar. */
  public final long[] shape() {
    return data.dimensions().sizes();
  }

  /** The number of elements. */
  public final long length() {
    return data.length();
  }

  /** The size in bytes. */
  public final long bytes() {
    return data.bytes();
  }

  /** Waits for the device's launches, and returns the values. Only 64-bit integers may round. */
  public final double[] toDoubles() {
    double[] values = new double[arrayLength()];
    data.read(ElementType.DOUBLE, MemorySegment.ofArray(values));
    return values;
  }

  /** The same, rounded to floats. */
  public final float[] toFloats() {
    float[] values = new float[arrayLength()];
    data.read(ElementType.FLOAT, MemorySegment.ofArray(values));
    return values;
  }

  /** The value of the element that has this index along each axis. */
  public final double get(long... index) {
    long position = data.dimensions().positionOf(index);
    return slice(position, position + 1).toDoubles()[0];
  }

  /** Writes it as a {@code .npy} file, whole or not at all. */
  public final void save(Path file) {
    Buffers.save(file, data);
  }

  /** Frees the memory, for its slices and views too. Closing one of those does nothing. */
  @Override
  public final void close() {
    if (data.owner()) {
      data.storage().allocation().close();
    }
  }

  @Override
  public final String toString() {
    return data.toString();
  }

  /** A copy of its contents. */
  @Internal
  public final Elements elements(Arena arena) {
    MemorySegment copy = arena.allocate(bytes(), Long.BYTES);
    data.read(type(), copy);
    return new Elements(type().format(), copy, data.dimensions());
  }

  final BufferView data() {
    return data;
  }

  final String defect() {
    return allocation().defect();
  }

  final Allocation allocation() {
    return data.allocation();
  }

  /** Where it starts in its allocation, in bytes. */
  final long offset() {
    return data.offset();
  }

  final long address() {
    return allocation().address() + offset();
  }

  final int arrayLength() {
    if (length() > LONGEST_ARRAY) {
      throw new WavebookException(this + " is too long for a Java array. Read slices of it.");
    }
    return (int) length();
  }

  /** A buffer of 8-bit integers or of bools. Unsigned values come and go as their bits. */
  public static final class OfByte extends DeviceBuffer {
    OfByte(BufferView view) {
      super(view);
    }

    @Override
    public OfByte slice(long from, long to) {
      return new OfByte(data().slice(from, to));
    }

    @Override
    public OfByte reshape(long... shape) {
      return new OfByte(data().reshaped(shape));
    }

    /** Waits for the device's launches, and returns a copy of the contents. */
    public byte[] toArray() {
      return toArray(new byte[arrayLength()]);
    }

    /** The same into an array of the buffer's length, which it returns. */
    public byte[] toArray(byte[] values) {
      data().read(type(), MemorySegment.ofArray(values));
      return values;
    }

    /** Overwrites the contents with an array of the same length, and returns this buffer. */
    public OfByte set(byte[] values) {
      data().write(JavaArrays.elements(values));
      return this;
    }
  }

  /** A buffer of 16-bit integers. */
  public static final class OfShort extends DeviceBuffer {
    OfShort(BufferView view) {
      super(view);
    }

    @Override
    public OfShort slice(long from, long to) {
      return new OfShort(data().slice(from, to));
    }

    @Override
    public OfShort reshape(long... shape) {
      return new OfShort(data().reshaped(shape));
    }

    /** Waits for the device's launches, and returns a copy of the contents. */
    public short[] toArray() {
      return toArray(new short[arrayLength()]);
    }

    /** The same into an array of the buffer's length, which it returns. */
    public short[] toArray(short[] values) {
      data().read(type(), MemorySegment.ofArray(values));
      return values;
    }

    /** Overwrites the contents with an array of the same length, and returns this buffer. */
    public OfShort set(short[] values) {
      data().write(JavaArrays.elements(values));
      return this;
    }
  }

  /** A buffer of 32-bit integers. */
  public static final class OfInt extends DeviceBuffer {
    OfInt(BufferView view) {
      super(view);
    }

    @Override
    public OfInt slice(long from, long to) {
      return new OfInt(data().slice(from, to));
    }

    @Override
    public OfInt reshape(long... shape) {
      return new OfInt(data().reshaped(shape));
    }

    /** Waits for the device's launches, and returns a copy of the contents. */
    public int[] toArray() {
      return toArray(new int[arrayLength()]);
    }

    /** The same into an array of the buffer's length, which it returns. */
    public int[] toArray(int[] values) {
      data().read(type(), MemorySegment.ofArray(values));
      return values;
    }

    /** Overwrites the contents with an array of the same length, and returns this buffer. */
    public OfInt set(int[] values) {
      data().write(JavaArrays.elements(values));
      return this;
    }
  }

  /** A buffer of 64-bit integers. */
  public static final class OfLong extends DeviceBuffer {
    OfLong(BufferView view) {
      super(view);
    }

    @Override
    public OfLong slice(long from, long to) {
      return new OfLong(data().slice(from, to));
    }

    @Override
    public OfLong reshape(long... shape) {
      return new OfLong(data().reshaped(shape));
    }

    /** Waits for the device's launches, and returns a copy of the contents. */
    public long[] toArray() {
      return toArray(new long[arrayLength()]);
    }

    /** The same into an array of the buffer's length, which it returns. */
    public long[] toArray(long[] values) {
      data().read(type(), MemorySegment.ofArray(values));
      return values;
    }

    /** Overwrites the contents with an array of the same length, and returns this buffer. */
    public OfLong set(long[] values) {
      data().write(JavaArrays.elements(values));
      return this;
    }
  }

  /** A buffer of {@code float}. */
  public static final class OfFloat extends DeviceBuffer {
    OfFloat(BufferView view) {
      super(view);
    }

    @Override
    public OfFloat slice(long from, long to) {
      return new OfFloat(data().slice(from, to));
    }

    @Override
    public OfFloat reshape(long... shape) {
      return new OfFloat(data().reshaped(shape));
    }

    /** Waits for the device's launches, and returns a copy of the contents. */
    public float[] toArray() {
      return toArray(new float[arrayLength()]);
    }

    /** The same into an array of the buffer's length, which it returns. */
    public float[] toArray(float[] values) {
      data().read(type(), MemorySegment.ofArray(values));
      return values;
    }

    /** Overwrites the contents with an array of the same length, and returns this buffer. */
    public OfFloat set(float[] values) {
      data().write(JavaArrays.elements(values));
      return this;
    }
  }

  /** A buffer of {@code double}. */
  public static final class OfDouble extends DeviceBuffer {
    OfDouble(BufferView view) {
      super(view);
    }

    @Override
    public OfDouble slice(long from, long to) {
      return new OfDouble(data().slice(from, to));
    }

    @Override
    public OfDouble reshape(long... shape) {
      return new OfDouble(data().reshaped(shape));
    }

    /** Waits for the device's launches, and returns a copy of the contents. */
    public double[] toArray() {
      return toArray(new double[arrayLength()]);
    }

    /** The same into an array of the buffer's length, which it returns. */
    public double[] toArray(double[] values) {
      data().read(type(), MemorySegment.ofArray(values));
      return values;
    }

    /** Overwrites the contents with an array of the same length, and returns this buffer. */
    public OfDouble set(double[] values) {
      data().write(JavaArrays.elements(values));
      return this;
    }
  }

  /** A buffer of floats of 16 bits or fewer: {@code _Float16}, bfloat16, fp8, fp6 or fp4. */
  public static final class OfHalf extends DeviceBuffer {
    OfHalf(BufferView view) {
      super(view);
    }

    @Override
    public OfHalf slice(long from, long to) {
      return new OfHalf(data().slice(from, to));
    }

    @Override
    public OfHalf reshape(long... shape) {
      return new OfHalf(data().reshaped(shape));
    }

    /** Waits for the device's launches, and returns the contents widened to floats. */
    public float[] toArray() {
      return toFloats();
    }

    /** Overwrites the contents with these floats, rounded, and returns this buffer. */
    public OfHalf set(float[] values) {
      data().write(JavaArrays.elements(values));
      return this;
    }
  }
}
