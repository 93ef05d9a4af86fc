package lustreguard.lustre;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The lines are as lprocfs_stats_seq_show of Lustre 2.15.8 and 2.17.0 prints them. */
class WriteStatsTest {
  private static final String BEFORE_ANY_WRITE =
      """
      snapshot_time             1798590000.123456789 secs.nsecs
      req_waittime              14 samples [usecs] 310 90211 402113 20112000931
      read_bytes                1 samples [bytes] 4096 4096 4096 16777216
      """;

  @Test
  void theSumAndTheCountOfWritesAreRead() {
    assertThat(WriteStats.parse(BEFORE_ANY_WRITE)).isEqualTo(WriteStats.NONE);
    assertThat(
            WriteStats.parse(
                BEFORE_ANY_WRITE
                    + "write_bytes               3 samples [bytes] 100 4194304 8388708 35184372098832\n"
                    + "ost_write                 3 samples [usecs] 900 90211 170000 1400000000\n"))
        .isEqualTo(new WriteStats(3, 8388708));
  }
}
