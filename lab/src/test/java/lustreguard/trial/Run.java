package lustreguard.trial;

import java.util.Map;
import java.util.TreeMap;

/** One cell of the trial's matrix. */
record Run(Scenario scenario, Handler handler, String client) {
  /** Other handlers keep their defaults, since an older agent refuses a setting that it lacks. */
  Setup setup() {
    Map<String, String> settings = handler.equals(Handler.THIS) ? scenario.settings : Map.of();
    return new Setup(client, scenario.image, handler, new TreeMap<>(settings));
  }
}
