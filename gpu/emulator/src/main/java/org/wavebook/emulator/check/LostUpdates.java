package org.wavebook.emulator.check;

import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.wavebook.emulator.dispatch.Executable;
import org.wavebook.emulator.dispatch.LaunchDescriptions;
import org.wavebook.emulator.machine.Accesses;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.emulator.observe.AluSequence;
import org.wavebook.emulator.observe.LaunchDescription;
import org.wavebook.emulator.observe.LoadedInstruction;
import org.wavebook.emulator.observe.Observer;
import org.wavebook.emulator.observe.Watch;
import org.wavebook.emulator.rehearsal.LaunchInput;
import org.wavebook.emulator.rehearsal.Rehearsal;
import org.wavebook.isa.instruction.Effects;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.instruction.Unit;

/**
 * Finds a volatile update of global memory that can lose another wave's write, as {@code *v += x}
 * and {@code if (*v == 0) *v = x} can. Its load and its store are each as good as a relaxed atomic,
 * so they do not race.
 *
 * <p>It watches a rehearsal, in which such a load at first gets the oldest value that the memory
 * model allows. A wave that waits for its turn then loads again. One that goes on to store has lost
 * the writes that it has not seen.
 */
final class LostUpdates implements Observer {
  private static final Duration LEAST_TIME = Duration.ofSeconds(5);

  /** How many times as long as the checked launch the rehearsal may take. It is interpreted. */
  private static final int SLOWDOWN = 100;

  /** What a wave knows of an address. */
  private static final class View {
    /** The last version that it has read or written. */
    WriteHistory.@Nullable Version seen;

    /** Its load of that, if it has not written since. */
    @Nullable InstructionFacts load;

    /** The instructions that have had their old value. */
    final Set<Integer> served = new HashSet<>();
  }

  private final SharedState shared;
  private final Reporter reporter;
  private final WaitQueues queues;
  private final HappensBefore order;
  private final RaceAccounts accounts;
  private final Patience patience;
  private final Spans spans;
  private final Map<Long, WriteHistory> histories;
  private final BitSet updateLoads;
  private final long deadline;
  private final List<Map<Long, View>> views;

  /** Those of the current instruction's accesses that had the latest value, and so acquire. */
  private final Accesses current = new Accesses();

  /**
   * @param updateLoads the instructions that get old values; one that has led to a finding is taken
   *     out
   * @param deadline the {@link System#nanoTime} at which the rehearsal is given up
   */
  LostUpdates(
      LaunchDescription subject,
      SharedState shared,
      Map<Long, WriteHistory> histories,
      BitSet updateLoads,
      long deadline) {
    this.shared = shared;
    this.histories = histories;
    this.updateLoads = updateLoads;
    this.deadline = deadline;
    reporter = new Reporter(subject, shared.findings);
    queues = new WaitQueues(subject.waves());
    order = new HappensBefore(shared, reporter, queues);
    accounts = new RaceAccounts(shared, reporter);
    patience = new Patience(shared.findings);
    spans = new Spans(shared.code.size());
    views = Stream.<Map<Long, View>>generate(HashMap::new).limit(subject.waves()).toList();
  }

  @Override
  public boolean isOrdered(LoadedInstruction step) {
    return step.unit() == Unit.VECTOR_MEMORY;
  }

  @Override
  public void begin(long block, List<Wave> waves) {
    reporter.block = block;
    patience.beginBlock();
    queues.begin();
    order.begin();
    views.forEach(Map::clear);
  }

  @Override
  public boolean tryHandleSequence(int number, Wave wave, AluSequence sequence) {
    return true;
  }

  @Override
  public void before(int number, Wave wave, LoadedInstruction step) {
    InstructionFacts facts = shared.code.facts(step);
    queues.before(number, facts);
    if (facts.invalidates != 0 || facts.writesBack) {
      order.atCacheOperation(number, facts);
    } else if (step.unit() == Unit.BARRIER) {
      order.atBarrier(number, facts);
    } else if (facts.endsProgram) {
      order.atEnd(number);
    }
  }

  @Override
  public void after(int number, Wave wave, LoadedInstruction step, long exec, Accesses accesses) {
    InstructionFacts facts = shared.code.facts(step);
    patience.step();
    if (!facts.accessesMemory) {
      return;
    }
    var access = new RaceCheck.Access(number, wave, order.of(number), facts, accesses);
    current.clear();
    boolean isCurrent = true;
    for (int i = 0; i < accesses.size(); i++) {
      if (step.unit() == Unit.VECTOR_MEMORY && accesses.isWrite(i)) {
        // A wide store may cover several of the addresses.
        for (int at = 0; at < accesses.bytes(i); at += Integer.BYTES) {
          written(access, accesses.address(i) + at);
        }
      } else if (facts.isCoherentLoad()) {
        isCurrent = loaded(access, i);
      }
      if (isCurrent) {
        current.add(accesses.address(i), accesses.bytes(i), accesses.isWrite(i), accesses.lane(i));
      }
    }
    for (int i = 0; facts.isCoherentLoad() && i < accesses.size(); i++) {
      View view = views.get(number).get(accesses.address(i));
      if (view != null) {
        view.served.add(step.index());
      }
    }
    spans.set(step.index(), accesses);
    order.synchronise(number, facts, spans, current);
    if (System.nanoTime() - deadline > 0
        || (step.unit() == Unit.VECTOR_MEMORY && updateLoads.isEmpty())) {
      shared.findings.cutShort();
    }
  }

  /** Gives one lane's load its version, and tells whether that is the latest. */
  private boolean loaded(RaceCheck.Access access, int index) {
    long address = access.accesses().address(index);
    WriteHistory history = histories.get(address);
    if (history == null) {
      return true;
    }
    InstructionFacts facts = access.facts();
    View view = views.get(access.number()).computeIfAbsent(address, _ -> new View());
    long seen = view.seen == null ? 0 : view.seen.number();
    WriteHistory.Version read =
        !updateLoads.get(facts.step.index())
                || view.served.contains(facts.step.index())
                || access.accesses().bytes(index) != history.use.bytes
            ? history.latest()
            : history.oldestReadable(
                version -> version.number() <= seen || !isUnordered(version.stamp(), access));
    view.seen = read;
    view.load = facts;
    long change = read.value() ^ history.latest().value();
    for (int word = 0; change != 0; word++, change >>>= Integer.SIZE) {
      int[] row = access.wave().v[facts.writes[word] - Effects.VGPR];
      row[access.accesses().lane(index)] ^= facts.inRegister((int) change, history.use.bytes);
    }
    return read.equals(history.latest());
  }

  private void written(RaceCheck.Access access, long address) {
    WriteHistory history = histories.get(address);
    if (history == null) {
      return;
    }
    InstructionFacts facts = access.facts();
    long value = WriteHistory.read(access.wave().around(address), address, history.use.bytes);
    boolean changes = value != history.latest().value();
    long stamp =
        shared.stamps.of(
                reporter.block, access.number(), facts.step.index(), queues.last(access.number()))
            | Stamps.WRITE;
    View view = views.get(access.number()).computeIfAbsent(address, _ -> new View());
    if (view.load != null && view.seen != null && facts.isVolatileStore) {
      updated(access, address, history, view.load, view.seen.number(), changes);
      history.lastUpdate = stamp;
      history.beforeLastUpdate = view.seen.value();
    } else if (changes
        && couldComeEarlier(facts, value, history)
        && isUnordered(history.lastUpdate, access)) {
      accounts.lostWrite(access, factsOf(history.lastUpdate), history.lastUpdate, address);
    }
    if (changes) {
      history.add(value, stamp);
    }
    view.load = null;
    view.seen = history.latest();
  }

  /** A swap that takes a lock would have changed nothing before the update that opened it. */
  private static boolean couldComeEarlier(
      InstructionFacts write, long value, WriteHistory history) {
    return !write.step.instruction().is(Trait.COMPARES_AND_SWAPS)
        && (!write.swaps || value != history.beforeLastUpdate);
  }

  /** Waves that all store one value lose nothing, unless each has computed it from the old one. */
  private void updated(
      RaceCheck.Access store,
      long address,
      WriteHistory history,
      InstructionFacts load,
      long loaded,
      boolean changes) {
    boolean isComputed =
        shared.code.sourcesOf(store.facts()).contains(load.step.instruction().address());
    if (changes || isComputed || history.use.varies) {
      history
          .since(loaded)
          .filter(missed -> isComputed || isUnordered(missed.stamp(), store))
          .findFirst()
          .ifPresent(
              missed -> {
                accounts.lostUpdate(store, factsOf(missed.stamp()), missed.stamp(), address);
                updateLoads.clear(load.step.index());
              });
    }
  }

  private InstructionFacts factsOf(long stamp) {
    return shared.code.facts(shared.stamps.site(stamp));
  }

  private boolean isUnordered(long earlier, RaceCheck.Access access) {
    return shared.isUnordered(earlier, reporter.block, access);
  }

  @Override
  public void barrier() {
    order.openBarrier();
  }

  @Override
  public boolean cutsShort(int number) {
    return shared.findings.isCutShort();
  }

  /** Rehearses a launch that has run in {@code took}, and has shown this contention. */
  static Rehearsal.Outcome find(
      LaunchInput input,
      Executable.Entry entry,
      Contention contention,
      boolean hung,
      Duration took) {
    Map<Long, WriteHistory> histories = new HashMap<>();
    contention
        .contended(hung)
        .forEach(
            (address, use) ->
                histories.put(
                    address,
                    new WriteHistory(
                        use,
                        input
                            .around(address)
                            .map(r -> WriteHistory.read(r, address, use.bytes))
                            .orElse(0L))));
    if (histories.isEmpty()) {
      return Rehearsal.Outcome.NOTHING;
    }
    // Old values can keep a faulty kernel from ever ending.
    long deadline = System.nanoTime() + LEAST_TIME.plus(took.multipliedBy(SLOWDOWN)).toNanos();
    Findings findings = new Findings();
    return Rehearsal.of(
        input,
        entry,
        rehearsal -> {
          String incomplete =
              rehearsal.run(
                  grid -> {
                    LaunchDescription subject = LaunchDescriptions.of(grid);
                    SharedState shared = new SharedState(subject, CheckedCode.of(entry), findings);
                    Function<List<LoadedInstruction>, Observer> observers =
                        _ ->
                            new LostUpdates(
                                subject, shared, histories, contention.updateLoads, deadline);
                    return entry.syncsGrid()
                        ? Watch.all(subject.dispatch(), observers)
                        : Watch.inTurn(subject.dispatch(), observers);
                  });
          return new Rehearsal.Outcome(
              findings.all(),
              !findings.isEmpty()
                  ? ""
                  : findings.isCutShort() ? "the run that looks for them did not end" : incomplete);
        });
  }
}
