package org.wavebook.runtime;

import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.wavebook.WavebookException;
import org.wavebook.base.text.Figures;
import org.wavebook.isa.instruction.MachineOpcode;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.runtime.internal.arrays.Elements;
import org.wavebook.runtime.internal.arrays.JavaArrays;
import org.wavebook.runtime.internal.expect.StudentHint;
import org.wavebook.runtime.internal.expect.Tolerance;
import org.wavebook.runtime.spi.EditedKernels;
import org.wavebook.runtime.spi.Instrument;

/**
 * Checks a student's kernel on the emulator: its results on random inputs, and the instructions
 * that it runs. The verdict is the same on every machine.
 */
public final class Exercise {
  private static final int ROUNDS = 3;
  private static final long DEFAULT_BUDGET = 200_000;

  /** Whether an answer is right, with praise or with the first thing that is wrong. */
  public record Verdict(boolean isCorrect, String message) {
    /**
     * Fails the cell unless the answer is right, which is how nbgrader withholds a cell's points.
     */
    public Verdict orFail() {
      if (!isCorrect) {
        throw new WavebookException(toString());
      }
      return this;
    }

    @Override
    public String toString() {
      return (isCorrect ? "Correct. " : "Not yet: ") + message;
    }
  }

  /** What one launch ran. An instruction counts once for each wave that runs it. */
  public static final class Run {
    private final Instrument.Executed executed;

    private Run(Instrument.Executed executed) {
      this.executed = executed;
    }

    /** The instructions of all waves. */
    public long instructions() {
      return executed.instructions();
    }

    /** The instructions of the wave that ran most. */
    public long longestWave() {
      return executed.longestWave();
    }

    /** The waves of the launch. */
    public long waves() {
      return executed.waves();
    }

    /** How often, at most, a wave issued vector loads and waited before it issued more. */
    public int loadRounds() {
      return executed.loadRounds();
    }

    /** The instructions of a kind. */
    public long count(InstructionKind kind) {
      return sum(kind::includes);
    }

    /** The instructions with an opcode, given by its name on any processor. */
    public long count(String mnemonic) {
      MachineOpcode wanted = MachineOpcode.of(mnemonic);
      if (wanted.is(Trait.UNLISTED)) {
        throw new IllegalArgumentException("No instruction is named " + mnemonic);
      }
      return sum(wanted::equals);
    }

    private long sum(Predicate<MachineOpcode> wanted) {
      return executed.opcodes().entrySet().stream()
          .filter(entry -> wanted.test(entry.getKey()))
          .mapToLong(Map.Entry::getValue)
          .sum();
    }
  }

  /** Ends the checks with a verdict. */
  private static final class Refusal extends WavebookException {
    private static final long serialVersionUID = 1L;

    Refusal(String message) {
      super(message);
    }
  }

  private final Random random;
  private final IdentityHashMap<DeviceBuffer, Elements> before = new IdentityHashMap<>();
  private Device device = Devices.open("emulator:gfx942");
  private long budget = DEFAULT_BUDGET;
  private String context = "";
  private boolean judged;

  private Exercise(Random random) {
    this.random = random;
  }

  /**
   * Runs {@code checks} three times, on other inputs each time. The inputs follow from the answer's
   * machine code, so they cannot be known beforehand, and one answer always gets one verdict.
   *
   * @param checks returns what to tell a student whose answer is right
   */
  public static Verdict check(Kernel answer, Function<Exercise, String> checks) {
    if (EditedKernels.isStale(answer.name())) {
      return new Verdict(
          false,
          "the last cell with %s in it did not define that kernel. Mend that cell and run it again."
              .formatted(answer.name()));
    }
    Random random = new Random(Arrays.hashCode(answer.codeObject()));
    String praise = "";
    try {
      for (int round = 0; round < ROUNDS; round++) {
        Exercise exercise = new Exercise(random);
        praise = checks.apply(exercise);
        if (!exercise.judged) {
          throw new WavebookException(
              "These checks accept anything: they call neither expect nor require.");
        }
      }
    } catch (Refusal refusal) {
      return new Verdict(false, String.valueOf(refusal.getMessage()));
    }
    return new Verdict(true, praise);
  }

  /** The emulator that buffers are made on, and so that launches run on. At first it is gfx942. */
  public Device device() {
    return device;
  }

  /** Turns to the emulator of another processor, which refusals then name. */
  public void on(String processor) {
    device = Devices.open("emulator:" + processor);
    given("on " + processor);
  }

  /** Starts the refusals that follow with these words, such as "with n = 65". */
  public void given(String words) {
    context = words + ", ";
  }

  /** Sets the instructions that each later launch may run. At first it is 200,000. */
  public void budget(long instructions) {
    budget = instructions;
  }

  /** A random number from {@code min} to {@code max}. */
  public int number(int min, int max) {
    return (int) random.nextLong(min, max + 1L);
  }

  /** A buffer of random floats. Use one for results too, so that a missing store shows. */
  public DeviceBuffer.OfFloat floats(int length, float min, float max) {
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = random.nextFloat(min, max);
    }
    return device.upload(values);
  }

  /** A buffer of random ints from {@code min} to {@code max}. */
  public DeviceBuffer.OfInt ints(int length, int min, int max) {
    return device.upload(IntStream.range(0, length).map(_ -> number(min, max)).toArray());
  }

  /**
   * Runs a launch. The answer is refused if the arguments do not fit it, if it goes over the
   * budget, or if a {@link Check} finds anything.
   */
  public Run run(Launch launch, @Nullable Object... arguments) {
    for (Object argument : arguments) {
      if (argument instanceof DeviceBuffer buffer) {
        before.put(buffer, buffer.elements(Arena.ofAuto()));
      }
    }
    PreparedLaunch prepared;
    try {
      prepared = launch.bind(arguments);
    } catch (WavebookException e) {
      throw new Refusal(context + "it cannot be launched as the exercise asks. " + e.getMessage());
    }
    Instrument.Executed executed = Instruments.count(prepared, budget);
    refuseUnless(
        executed.instructions() <= budget,
        "it was stopped at its budget of %s. Does every loop end, and is any work done twice?"
            .formatted(Figures.count(budget, "instruction")));
    List<Finding> findings = Check.of(prepared, false).findings();
    if (!findings.isEmpty()) {
      throw new Refusal(
          context
              + "%%%%check has %s. The first:\n%s"
                  .formatted(Figures.count(findings.size(), "finding"), findings.getFirst()));
    }
    return new Run(executed);
  }

  /**
   * Refuses the answer unless each element is what {@code reference} gives for its index, rounded
   * to the buffer's type.
   */
  public void expect(String name, DeviceBuffer result, IntToDoubleFunction reference) {
    expect(name, result, reference, 0);
  }

  /** The same, with the tolerance of {@link Expect#expect(DeviceBuffer, Object, double)}. */
  public void expect(
      String name, DeviceBuffer result, IntToDoubleFunction reference, double tolerance) {
    judged = true;
    Elements actual = result.elements(Arena.ofAuto());
    double[] expected = IntStream.range(0, result.arrayLength()).mapToDouble(reference).toArray();
    new StudentHint(actual, JavaArrays.elements(expected), Tolerance.of(tolerance))
        .describe(
            name,
            before.getOrDefault(
                result, new Elements(actual.format(), Arena.ofAuto().allocate(result.bytes()))))
        .ifPresent(problem -> refuseUnless(false, problem));
  }

  /** Refuses the answer with this hint, unless the condition holds. */
  public void require(boolean condition, String hint) {
    judged = true;
    refuseUnless(condition, hint);
  }

  private void refuseUnless(boolean condition, String hint) {
    if (!condition) {
      throw new Refusal(context + hint);
    }
  }
}
