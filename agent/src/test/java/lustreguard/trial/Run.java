package lustreguard.trial;

import java.util.TreeMap;

/** One cell of the trial's matrix. */
record Run(Scenario scenario, Handler handler, String client) {
  Setup setup() {
    return new Setup(client, scenario.image, handler, new TreeMap<>(scenario.settings));
  }
}
