import dev.filbert.Filbert;
import dev.filbert.Pair;

public class SumOfSquares {
  public static void main(String[] args) {
    Filbert filbert = Filbert.start("local-cluster[1,1,512]").await();
    try {
      var squares = filbert.newRun("squares").range(0, 10).mapToPair(n -> Pair.of(n % 3, n * n));
      System.out.println(squares.reduceByKey(Long::sum).values().reduce(Long::sum).await());
    } finally {
      filbert.close().await();
    }
  }
}
