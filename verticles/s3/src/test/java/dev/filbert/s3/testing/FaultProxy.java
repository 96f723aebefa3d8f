package dev.filbert.s3.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Passes HTTP on to a server on loopback, notes each request, and spoils those it is told to. */
public final class FaultProxy implements AutoCloseable {
  /** The line is like {@code PUT /bucket/key?partNumber=1}, without its escapes. */
  public record Request(String line, Map<String, String> headers) {
    public boolean is(String method, String part) {
      return line.startsWith(method + " ") && line.contains(part);
    }

    public boolean has(String header) {
      return headers.containsKey(header);
    }
  }

  /** The connection closes after {@code sent} bytes of the body, if that is not all. */
  public record Reply(int status, Map<String, String> headers, byte[] body, int sent) {
    public static Reply error(int status, String code) {
      String xml = "<Error><Code>" + code + "</Code><Message>Injected</Message></Error>";
      return new Reply(status, Map.of(), new byte[0], 0).withBody(xml);
    }

    public Reply withBody(String text) {
      byte[] bytes = text.getBytes(UTF_8);
      return new Reply(status, Map.of(), bytes, bytes.length);
    }

    public Reply cutAt(int bytes) {
      return new Reply(status, headers, body, Math.min(bytes, body.length));
    }
  }

  /** Answers in the server's place, with or without its help. Null closes the connection. */
  @FunctionalInterface
  public interface Fault {
    Fault LOST_REPLY =
        server -> {
          server.call();
          return null;
        };

    Reply answer(Callable<Reply> server) throws Exception;
  }

  private record Rule(Predicate<Request> when, AtomicInteger left, Fault fault) {}

  private final InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
  private final ServerSocket listener = new ServerSocket(0, 200, loopback);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Socket> connections = ConcurrentHashMap.newKeySet();
  private final List<Rule> rules = new CopyOnWriteArrayList<>();
  private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
  private final int serverPort;

  FaultProxy(int serverPort) throws IOException {
    this.serverPort = serverPort;
    threads.execute(this::accept);
  }

  public URI endpoint() {
    return URI.create("http://127.0.0.1:" + listener.getLocalPort());
  }

  /** Spoils the next so many requests that match. The count it gives reaches 0 once it has. */
  public AtomicInteger inject(Predicate<Request> when, int times, Fault fault) {
    var left = new AtomicInteger(times);
    rules.add(new Rule(when, left, fault));
    return left;
  }

  public void always(Predicate<Request> when, Fault fault) {
    inject(when, Integer.MAX_VALUE, fault);
  }

  public List<Request> requests() {
    return List.copyOf(requests);
  }

  /** Forgets all faults and requests. */
  public void reset() {
    rules.clear();
    requests.clear();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        connections.add(client);
        threads.execute(() -> serve(client));
      }
    } catch (IOException closed) {
      // The proxy has stopped.
    }
  }

  private void serve(Socket client) {
    try (client) {
      client.setTcpNoDelay(true);
      var in = new BufferedInputStream(client.getInputStream());
      while (exchange(in, client.getOutputStream())) {}
    } catch (Exception over) {
      // The client has gone, or the proxy has stopped.
    } finally {
      connections.remove(client);
    }
  }

  private boolean exchange(InputStream in, OutputStream out) throws Exception {
    String line = readLine(in).replace(" HTTP/1.1", "");
    Map<String, String> headers = readHeaders(in);
    if (headers.remove("Expect") != null) {
      out.write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(ISO_8859_1));
    }
    int length = Integer.parseInt(headers.getOrDefault("Content-Length", "0"));
    byte[] body = in.readNBytes(length);
    if (body.length < length) {
      return false;
    }
    headers.remove("Connection");
    var request = new Request(URLDecoder.decode(line, UTF_8), headers);
    requests.add(request);
    Reply reply = faultFor(request).answer(() -> forward(line, headers, body));
    if (reply == null) {
      return false;
    }
    Map<String, String> answer = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    answer.put("Content-Length", "" + reply.body.length);
    answer.putAll(reply.headers);
    answer.remove("Connection");
    writeHead(out, "HTTP/1.1 " + reply.status + " Status", answer);
    out.write(reply.body, 0, line.startsWith("HEAD") ? 0 : reply.sent);
    return reply.sent == reply.body.length;
  }

  private Fault faultFor(Request request) {
    for (Rule rule : rules) {
      if (rule.when.test(request) && rule.left.getAndUpdate(n -> Math.max(0, n - 1)) > 0) {
        return rule.fault;
      }
    }
    return Callable::call;
  }

  /** In HTTP/1.0 a reply ends with its connection, and is never chunked. */
  private Reply forward(String line, Map<String, String> headers, byte[] body) throws IOException {
    try (var server = new Socket(loopback, serverPort)) {
      server.setTcpNoDelay(true);
      writeHead(server.getOutputStream(), line + " HTTP/1.0", headers);
      server.getOutputStream().write(body);
      var in = new BufferedInputStream(server.getInputStream());
      int status = Integer.parseInt(readLine(in).split(" ")[1]);
      Map<String, String> answer = readHeaders(in);
      byte[] content = in.readAllBytes();
      return new Reply(status, answer, content, content.length);
    }
  }

  private static void writeHead(OutputStream out, String line, Map<String, String> headers)
      throws IOException {
    var head = new StringBuilder(line + "\r\n");
    headers.forEach((name, value) -> head.append(name + ": " + value + "\r\n"));
    out.write((head + "\r\n").getBytes(ISO_8859_1));
  }

  private static Map<String, String> readHeaders(InputStream in) throws IOException {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line = readLine(in); !line.isEmpty(); line = readLine(in)) {
      String[] parts = line.split(":", 2);
      headers.put(parts[0], parts[1].strip());
    }
    return headers;
  }

  private static String readLine(InputStream in) throws IOException {
    var line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException();
      }
      line.append((char) next);
    }
    return line.toString().strip();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket connection : connections) {
      connection.close();
    }
    threads.shutdownNow();
  }
}
