package lustreguard.schedulers;

/**
 * A kind of job that saves on SIGTERM. In its script, $LAUNCH starts a rank on this node through
 * the scheduler, and $SUBMIT submits a job like this one.
 */
enum Shape {
  TRAPPING_SCRIPT(
      "trap 'sleep 1; echo saved >>trap; exit' TERM; printf 'ready ' >trap; sleep 600", "trap"),
  FORWARDING_SCRIPT("$APP forwarded TERM & trap 'kill $!; wait' TERM; wait", "forwarded"),
  PLAIN_SCRIPT("$APP plain TERM; touch next-command", "plain"),
  PIPELINE(
      "$SHAPES piped pipeline | gzip | (sleep 1; zcat | sed s/state/saved/ >>pipeline)",
      "pipeline"),
  TEE("exec > >(tee log | sed s/state/saved/ >>tee); exec $SHAPES piped tee", "tee"),
  WORKERS("exec $SHAPES workers workers", "workers"),
  LAUNCHED("$LAUNCH $APP launched TERM", "launched"),
  OPEN_MPI("exec mpirun --oversubscribe --mca btl self,vader -n 2 $SHAPES mpi mpi", "mpi0", "mpi1"),
  CHAIN(
      "[ ! -e chain ] || exec sleep 600; trap '$SUBMIT $0; echo saved >>chain; exit' TERM\n"
          + "printf 'ready ' >chain; sleep 600 & wait",
      "chain"),
  ARRAY("exec $APP task$SLURM_ARRAY_TASK_ID$PBS_ARRAY_INDEX${SGE_TASK_ID-} TERM", "task1", "task2"),
  TWO_NODES("$LAUNCH $APP remote TERM", "remote");

  private static final String PRELUDE =
      """
      cd $DIR/out; exec 2>>errors
      APP="/usr/bin/python3 -IS $DIR/application.py" SHAPES="/usr/bin/python3 -I $DIR/shapes.py"
      """;

  private final String body;
  private final String notes;

  Shape(String body, String... notes) {
    this.body = body;
    this.notes = String.join(" ", notes);
  }

  String script(String launch, String submit) {
    return PRELUDE + "LAUNCH=\"%s\" SUBMIT='%s'\n%s\n".formatted(launch, submit, body);
  }

  /** The files in $DIR/out that end in "saved" once it has. */
  String[] notes() {
    return notes.split(" ");
  }
}
