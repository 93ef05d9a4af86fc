package lustreguard.mockazure;

import java.io.IOException;
import java.net.ConnectException;
import java.net.Proxy;
import java.time.Duration;
import lustreguard.text.JsonCodec;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

/** Gives orders to a simulator that is running on this machine. */
public record RemoteControl(int port) {
  /** Returns the event's id. */
  public String raise(Notice notice) throws IOException {
    return send(RemoteOrder.toRaise(notice));
  }

  public void cancel(String eventId) throws IOException {
    send(RemoteOrder.toCancel(eventId));
  }

  private String send(RemoteOrder order) throws IOException {
    OkHttpClient http =
        new OkHttpClient.Builder()
            .proxy(Proxy.NO_PROXY)
            .followRedirects(false)
            .callTimeout(Duration.ofSeconds(20))
            .build();
    Request request =
        new Request.Builder()
            .url(Simulator.endpoint(port) + Simulator.CONTROL)
            .post(RequestBody.create(JsonCodec.COMPACT.asBytes(order)))
            .build();
    try (Response response = http.newCall(request).execute()) {
      String body = response.peekBody(300).string();
      if (!response.isSuccessful()) {
        throw new IOException("the simulator refuses: " + body);
      }
      return body;
    } catch (ConnectException e) {
      throw new IOException(
          "no simulator is listening on port " + port + ": start one with lustre-guard simulate",
          e);
    }
  }
}
