package org.wavebook.runtime;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.wavebook.compiler.api.Architecture;
import org.wavebook.compiler.api.MemoryEffects;
import org.wavebook.compiler.api.Signature;
import org.wavebook.runtime.internal.marshal.Records;
import org.wavebook.runtime.internal.memory.LaunchMemory;
import org.wavebook.runtime.spi.Backend;
import org.wavebook.runtime.spi.Dim;
import org.wavebook.runtime.spi.Dispatch;

/**
 * A launch with its arguments checked and laid out. It holds the kernel and the buffers, so that
 * nothing is freed while the dispatch is handed over.
 */
record PreparedLaunch(
    Kernel kernel,
    LaunchConfig shape,
    Device device,
    List<@Nullable Object> values,
    LaunchMemory memory,
    Dispatch dispatch) {
  /** Runs it once, and may return before it ends. */
  void launch() {
    try {
      memory.beforeLaunch();
      DeviceStream stream = shape.stream();
      if (stream == null) {
        device.backend().launch(dispatch);
      } else {
        stream.launch(dispatch);
      }
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Runs it to its end, outside its stream, which may have been closed since it was prepared. */
  void launchNow() {
    try {
      memory.beforeLaunch();
      device.backend().launch(dispatch);
      device.synchronize();
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** A message, with where a program allocated each buffer whose element it names. */
  String withOrigins(String message) {
    return dispatch.buffers().stream()
        .filter(
            pointer ->
                Pattern.compile("(?<![\\w.])" + Pattern.quote(pointer.parameter() + "["))
                    .matcher(message)
                    .find())
        .flatMap(
            pointer ->
                memory.uses().stream()
                    .filter(use -> use.address() == pointer.address())
                    .limit(1)
                    .flatMap(use -> use.allocation().origin().stream())
                    .map(origin -> "\n  " + pointer.parameter() + " is " + origin))
        .collect(Collectors.joining("", message, ""));
  }

  MemoryEffects.OfKernel effects() {
    return effects(kernel, device.info().architecture());
  }

  static MemoryEffects.OfKernel effects(Kernel kernel, Architecture architecture) {
    return kernel
        .program()
        .build(architecture)
        .declarations()
        .effects()
        .of(kernel.signatureFor(architecture).symbol());
  }

  static PreparedLaunch of(Kernel kernel, LaunchConfig shape, @Nullable Object @Nullable [] given) {
    // Java passes launch(null) as a null array.
    @Nullable Object[] values = given == null ? new @Nullable Object[1] : given;
    DeviceStream stream = shape.stream();
    Device device =
        stream != null
            ? stream.device()
            : deviceIn(Arrays.asList(values)).orElseGet(Devices::current);
    Signature signature = kernel.signatureFor(device.info().architecture());
    Arguments arguments =
        new Arguments(signature, kernel.specialization().values(), device, values);
    UntypedNumbers.check(kernel.program(), device.info().architecture(), signature, values);
    Backend.Function function =
        kernel.program().loadedOn(device.backend()).function(signature.symbol());
    long lds =
        arguments.placeLocals((long) function.ldsBytes() + shape.dynamicLdsBytes())
            - function.ldsBytes();
    LaunchConfig full =
        shape
            .requiring(kernel.requiredBlock(), kernel.name())
            .withDynamicLds((int) Math.min(lds, Integer.MAX_VALUE));
    full.check(kernel.name(), function, device.info());
    Dim block = full.blockFor(function);
    if (kernel.program().build(device.info().architecture()).syncsGrid(signature.symbol())) {
      Residency.requireAll(
          kernel, function, device, full.gridFor(block), block, full.dynamicLdsBytes());
    }
    List<Dispatch.Pointer> pointers = new ArrayList<>();
    for (Encoder.Use use : arguments.buffers()) {
      DeviceBuffer buffer = use.buffer();
      pointers.add(
          new Dispatch.Pointer(
              use.name(), buffer.address(), buffer.type().bytes(), buffer.length()));
    }
    Dispatch dispatch =
        new Dispatch(
            kernel.name(),
            function,
            full.gridFor(block),
            block,
            full.dynamicLdsBytes(),
            arguments.bytes(),
            pointers,
            "shared(bytes)");
    MemoryEffects.OfKernel effects = effects(kernel, device.info().architecture());
    LaunchMemory memory =
        new LaunchMemory(
            kernel.name(),
            device.backend(),
            arguments.uses(effects),
            kernel.program().dataOn(device.backend()),
            effects.indirect());
    return new PreparedLaunch(kernel, shape, device, Arrays.asList(values), memory, dispatch);
  }

  private static Optional<Device> deviceIn(List<@Nullable Object> values) {
    for (Object value : values) {
      Optional<Device> found =
          switch (value) {
            case DeviceBuffer buffer -> Optional.of(buffer.device());
            case Record record -> deviceIn(Records.components(record));
            case null, default -> Optional.empty();
          };
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }
}
