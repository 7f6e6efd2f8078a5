package org.wavebook.runtime;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.wavebook.WavebookException;

/** A texture, with the members of the struct in wavebook/textures.h, in its order. */
record Sampler(
    DeviceBuffer texels,
    int width,
    int height,
    int depth,
    int channels,
    int elementBytes,
    boolean real,
    int edge,
    boolean interpolates,
    boolean normalizes)
    implements Texture {

  static Sampler of(DeviceBuffer texels, int[] size) {
    if (size.length < 1 || size.length > 3 || IntStream.of(size).anyMatch(n -> n < 1)) {
      throw new WavebookException(
          "A texture has 1 to 3 sizes of at least 1, not " + Arrays.toString(size) + ".");
    }
    double channels =
        texels.length() / IntStream.of(size).asDoubleStream().reduce(1, (a, b) -> a * b);
    if (channels != 1 && channels != 2 && channels != 4) {
      throw new WavebookException(
          "A texture of %s needs 1, 2 or 4 elements for each texel, and got %s."
              .formatted(Arrays.toString(size), texels));
    } else if (texels.type().bytes() > Integer.BYTES) {
      throw new WavebookException(
          "A texture's elements have at most 32 bits, unlike those of " + texels + ".");
    } else if (texels instanceof DeviceBuffer.OfHalf && texels.type() != ElementType.HALF) {
      throw new WavebookException(
          "A texture holds integers, halves or floats, unlike " + texels + ".");
    }
    return new Sampler(
        texels,
        size[0],
        size.length > 1 ? size[1] : 1,
        size.length > 2 ? size[2] : 1,
        (int) channels,
        texels.type().bytes(),
        texels.type().isFloat(),
        mode(Edge.CLAMP),
        false,
        false);
  }

  private static int mode(Edge edge) {
    return switch (edge) {
      case WRAP -> 0;
      case CLAMP -> 1;
      case MIRROR -> 2;
      case BORDER -> 3;
    };
  }

  @Override
  public Texture withEdge(Edge other) {
    return with(mode(other), interpolates, normalizes);
  }

  @Override
  public Texture linear() {
    return with(edge, true, normalizes);
  }

  @Override
  public Texture normalized() {
    return with(edge, interpolates, true);
  }

  private Texture with(int mode, boolean linear, boolean normalized) {
    return new Sampler(
        texels, width, height, depth, channels, elementBytes, real, mode, linear, normalized);
  }

  @Override
  public String toString() {
    return "texture of %s x %s x %s in %s".formatted(width, height, depth, texels);
  }
}
