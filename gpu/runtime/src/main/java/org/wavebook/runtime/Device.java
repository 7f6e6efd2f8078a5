package org.wavebook.runtime;

import java.nio.file.Path;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.wavebook.compiler.api.Architecture;
import org.wavebook.isa.Target;
import org.wavebook.runtime.internal.arrays.Dimensions;
import org.wavebook.runtime.internal.arrays.Elements;
import org.wavebook.runtime.internal.arrays.JavaArrays;
import org.wavebook.runtime.internal.arrays.RandomFill;
import org.wavebook.runtime.spi.Backend;
import org.wavebook.runtime.spi.DeviceInfo;
import org.wavebook.runtime.spi.Placement;

/** A GPU or an emulator: it holds buffers and runs kernels. {@link Devices} finds them. */
public final class Device {
  private static final Target VIEWED_ON_NVIDIA = Target.of("gfx942");

  private final Supplier<Backend> source;
  private final Placement placement;
  private volatile @Nullable Backend backend;

  Device(Backend backend) {
    this(() -> backend);
  }

  /** A device that is chosen when it is first used. */
  Device(Supplier<Backend> source) {
    this(source, Placement.DEVICE);
  }

  private Device(Supplier<Backend> source, Placement placement) {
    this.source = source;
    this.placement = placement;
  }

  /** The name that {@link Devices#open} takes, such as {@code hip:0}. */
  public String name() {
    return info().name();
  }

  /** The product and its architecture, such as "AMD Instinct MI300X (gfx942)". */
  public String description() {
    return info().product() + " (" + info().architecture() + ")";
  }

  /** The AMD target that views show for this device: its own, or gfx942 for an NVIDIA GPU. */
  public Target target() {
    return info().architecture() instanceof Architecture.Amd(Target own) ? own : VIEWED_ON_NVIDIA;
  }

  /** Whether kernels run on the host's CPU, so that their times say nothing of a GPU. */
  public boolean isEmulated() {
    return info().kind() == DeviceInfo.Kind.EMULATED;
  }

  /** The size of its memory. */
  public long memoryBytes() {
    return info().memoryBytes();
  }

  /** What its driver says of it, for people to read; for HSA, its agents and memory pools too. */
  public SequencedMap<String, String> details() {
    return Collections.unmodifiableSequencedMap(backend().details());
  }

  /**
   * This device, making its buffers in page-locked host memory, as in {@code
   * gpu.pinned().floats(n)}. Kernels reach them over the bus, and {@link DeviceStream#copy} moves
   * them while kernels run.
   */
  public Device pinned() {
    return new Device(this::backend, Placement.PINNED);
  }

  /** This device, making its buffers in memory that the driver may keep on the host or the GPU. */
  public Device unified() {
    return new Device(this::backend, Placement.UNIFIED);
  }

  /** A new stream. */
  public DeviceStream stream() {
    return new DeviceStream(DeviceShare.resolve(this).plain());
  }

  /**
   * Waits for its launches.
   *
   * @throws KernelFaultException if one failed
   */
  public void synchronize() {
    DeviceShare.resolve(this).backend().synchronize();
  }

  /**
   * Gives a GPU back until its next use, and ends the command that it is behind, if any, and so its
   * job. Its buffers are lost. This machine's emulator keeps everything.
   */
  public void disconnect() {
    backend().disconnect();
  }

  /** A new buffer of zeros. */
  public DeviceBuffer.OfByte bytes(long length) {
    return (DeviceBuffer.OfByte) zeros(ElementType.BYTE, length);
  }

  /** A new buffer of zeros. */
  public DeviceBuffer.OfShort shorts(long length) {
    return (DeviceBuffer.OfShort) zeros(ElementType.SHORT, length);
  }

  /** A new buffer of zeros. */
  public DeviceBuffer.OfInt ints(long length) {
    return (DeviceBuffer.OfInt) zeros(ElementType.INT, length);
  }

  /** A new buffer of zeros. */
  public DeviceBuffer.OfLong longs(long length) {
    return (DeviceBuffer.OfLong) zeros(ElementType.LONG, length);
  }

  /** A new buffer of zeros. */
  public DeviceBuffer.OfHalf halves(long length) {
    return (DeviceBuffer.OfHalf) zeros(ElementType.HALF, length);
  }

  /** A new buffer of zeros. */
  public DeviceBuffer.OfFloat floats(long length) {
    return (DeviceBuffer.OfFloat) zeros(ElementType.FLOAT, length);
  }

  /** A new buffer of zeros. */
  public DeviceBuffer.OfDouble doubles(long length) {
    return (DeviceBuffer.OfDouble) zeros(ElementType.DOUBLE, length);
  }

  /** A new buffer of zeros. */
  public DeviceBuffer.OfHalf bfloats(long length) {
    return (DeviceBuffer.OfHalf) zeros(ElementType.BFLOAT16, length);
  }

  /** A new buffer of any type and shape, with every bit clear. */
  public DeviceBuffer zeros(ElementType type, long... shape) {
    return DeviceBuffer.of(BufferView.allocate(this, type, Dimensions.of(shape)));
  }

  /** A new buffer with a copy of {@code values}. */
  public DeviceBuffer.OfByte upload(byte[] values) {
    return bytes(values.length).set(values);
  }

  /** A new buffer with a copy of {@code values}. */
  public DeviceBuffer.OfShort upload(short[] values) {
    return shorts(values.length).set(values);
  }

  /** A new buffer with a copy of {@code values}. */
  public DeviceBuffer.OfInt upload(int[] values) {
    return ints(values.length).set(values);
  }

  /** A new buffer with a copy of {@code values}. */
  public DeviceBuffer.OfLong upload(long[] values) {
    return longs(values.length).set(values);
  }

  /** A new buffer with a copy of {@code values}. */
  public DeviceBuffer.OfFloat upload(float[] values) {
    return floats(values.length).set(values);
  }

  /** A new buffer with a copy of {@code values}. */
  public DeviceBuffer.OfDouble upload(double[] values) {
    return doubles(values.length).set(values);
  }

  /** A new buffer with a copy of a matrix, and its shape. */
  public DeviceBuffer.OfInt upload(int[][] rows) {
    return (DeviceBuffer.OfInt) upload(rows, ElementType.INT);
  }

  /** A new buffer with a copy of a matrix, and its shape. */
  public DeviceBuffer.OfFloat upload(float[][] rows) {
    return (DeviceBuffer.OfFloat) upload(rows, ElementType.FLOAT);
  }

  /** A new buffer with a copy of a matrix, and its shape. */
  public DeviceBuffer.OfDouble upload(double[][] rows) {
    return (DeviceBuffer.OfDouble) upload(rows, ElementType.DOUBLE);
  }

  /** A new buffer with the values, the type and the shape of any array of primitives. */
  public DeviceBuffer upload(Object array) {
    return upload(array, ElementType.of(JavaArrays.typeOf(array)));
  }

  /** The same, with the values converted to {@code type}. Floats round to nearest even. */
  public DeviceBuffer upload(Object array, ElementType type) {
    Elements values = JavaArrays.elements(array);
    return Buffers.create(this, type, values.dimensions(), view -> view.write(values));
  }

  /**
   * Uniform random numbers, the same for one seed on every device: floats from -1 to 1, and
   * integers over their type's whole range.
   */
  public DeviceBuffer random(ElementType type, long length, long seed) {
    return filled(type, length, RandomFill.usual(type.scalar(), seed));
  }

  /** The same from {@code min} to {@code max}, both included. */
  public DeviceBuffer random(ElementType type, long length, long seed, double min, double max) {
    return filled(type, length, RandomFill.uniform(type.scalar(), seed, min, max));
  }

  /** The same from the standard normal distribution. */
  public DeviceBuffer randomNormal(ElementType type, long length, long seed) {
    return filled(type, length, RandomFill.normal(type.scalar(), seed));
  }

  private DeviceBuffer filled(ElementType type, long length, RandomFill numbers) {
    return Buffers.create(this, type, Dimensions.of(length), view -> view.fill(numbers));
  }

  /** The array in a {@code .npy} file, or the only one in a file of several, with its shape. */
  public DeviceBuffer load(Path file) {
    return Buffers.load(this, file, null, null);
  }

  /** The same, with the type of an array that NumPy saved as raw bytes, as it does fp8. */
  public DeviceBuffer load(Path file, ElementType type) {
    return Buffers.load(this, file, null, type);
  }

  /** One array of a {@code .npz} or {@code .safetensors} file. The others are not read. */
  public DeviceBuffer load(Path file, String name) {
    return Buffers.load(this, file, name, null);
  }

  /** The arrays of a {@code .npz} or {@code .safetensors} file by name, in the file's order. */
  public Map<String, DeviceBuffer> loadAll(Path file) {
    return Buffers.loadAll(this, file, null);
  }

  /** The same, with the type of those arrays that NumPy saved as raw bytes. */
  public Map<String, DeviceBuffer> loadAll(Path file, ElementType raw) {
    return Buffers.loadAll(this, file, raw);
  }

  /** Writes buffers as a {@code .npz} or {@code .safetensors} file, whole or not at all. */
  public void saveAll(Path file, Map<String, ? extends DeviceBuffer> buffers) {
    Buffers.saveAll(file, buffers);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Device device && backend().equals(device.backend());
  }

  @Override
  public int hashCode() {
    return backend().hashCode();
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT, "%s: %s, %.1f GiB", name(), description(), memoryBytes() / (double) (1 << 30));
  }

  Backend backend() {
    Backend known = backend;
    if (known == null) {
      known = source.get();
      backend = known;
    }
    return known;
  }

  Placement placement() {
    return placement;
  }

  /** This device, making its buffers in its own memory. */
  Device plain() {
    return placement == Placement.DEVICE ? this : new Device(backend());
  }

  DeviceInfo info() {
    return backend().info();
  }
}
