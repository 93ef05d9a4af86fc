package lustreguard.eviction;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import lustreguard.events.Event;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class AckPolicyTest {
  private static final String VM = "hpc_1";
  private static final List<String> OURS = List.of("hpc_1", "HPC_1");
  private static final List<String> FATAL = List.of("Preempt", "Terminate", "preempt");

  @Provide
  Arbitrary<List<Event>> documents() {
    return Combinators.combine(
            Arbitraries.of("a", "b", "c", "A", ""),
            Arbitraries.of(
                "Preempt",
                "Terminate",
                "preempt",
                "Freeze",
                "Reboot",
                "Redeploy",
                "SpotRebalanceRecommendation",
                "Preempted"),
            Arbitraries.of("hpc_1", "HPC_1", "hpc_10", "hpc_", "_hpc_1", "").list().ofMaxSize(3))
        .as((id, type, resources) -> new Event(id, type, "Scheduled", null, resources, "", ""))
        .list()
        .ofMaxSize(5);
  }

  private static AckPolicy decide(String id, List<Event> listed, boolean proved) {
    return AckPolicy.decide(new AckPolicy.Facts(id, listed, VM, proved, false, true, false, false));
  }

  @Property(seed = "1")
  void onlyThisVmsPreemptOrTerminateEverCallsForARelease(@ForAll("documents") List<Event> events) {
    for (Event event : events) {
      assertThat(EventPolicy.callsForRelease(event, VM))
          .isEqualTo(
              FATAL.contains(event.type()) && !Collections.disjoint(event.resources(), OURS));
    }
  }

  @Property(seed = "2")
  void anApprovalNeedsAProofAndTouchesNoOtherVm(@ForAll("documents") List<Event> events) {
    for (Event event : events) {
      assertThat(decide(event.id(), events, false)).isEqualTo(AckPolicy.NOT_PROVED);
      boolean oursAlone =
          events.stream()
              .filter(other -> other.id().equalsIgnoreCase(event.id()))
              .allMatch(
                  other ->
                      FATAL.contains(other.type())
                          && !other.resources().isEmpty()
                          && OURS.containsAll(other.resources()));
      assertThat(decide(event.id(), events, true) == AckPolicy.ACKNOWLEDGE)
          .isEqualTo(oursAlone && !event.id().isEmpty());
    }
    assertThat(decide("unlisted", events, true)).isEqualTo(AckPolicy.NOT_LISTED);
  }
}
