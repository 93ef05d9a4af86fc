package lustreguard.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InstanceTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "'tags':'Owner:a:b;ClusterName:prod;CycleCloudNodearray:/sites/x/clusters/prod/nodearrays/htc'",
        "'tagsList':[7,{'name':'cyclecloudcluster','value':'/sites/x/clusters/prod'},{'name':'CycleCloudNodeArray','value':'/sites/x/clusters/prod/nodearrays/htc'}]"
      })
  void cycleCloudsTagsAreReadInEitherFormAndAnyCase(String tags) throws IOException {
    String reply =
        "{'name':'vm','vmId':'5c','vmSize':'Standard_F2','priority':'Spot'," + tags + "}";
    assertThat(Instance.parse(reply.replace('\'', '"').getBytes(UTF_8)))
        .isEqualTo(new Instance("vm", "5c", "Standard_F2", "prod", "htc", "Spot", false));
  }

  @ParameterizedTest
  @CsvSource({
    "Spot,true",
    "SpotPlus,true",
    "spotplus,true",
    "Low,true",
    "Regular,false",
    "'',false"
  })
  void everyPriorityThatCanBeEvictedIsSpot(String priority, boolean isSpot) {
    assertThat(new Instance("vm", "", "", "", "", priority, false).isSpot()).isEqualTo(isSpot);
  }

  @Test
  void theNameAloneIsEnough() throws IOException {
    assertThat(Instance.parse("{\"name\":\"vm\",\"tags\":{},\"vmSize\":null}".getBytes(UTF_8)))
        .isEqualTo(new Instance("vm", "", "", "", "", "", false));
  }
}
