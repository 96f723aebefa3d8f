package dev.filbert.benchmarks.spark;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.filbert.benchmarks.Data.Account;
import dev.filbert.benchmarks.Data.Sale;
import org.apache.spark.serializer.KryoRegistrator;

/** Spark's Kryo cannot write records by itself. Writing them by hand is also its fastest way. */
public final class RecordSerializers implements KryoRegistrator {
  @Override
  public void registerClasses(Kryo kryo) {
    kryo.register(
        Account.class,
        new Serializer<Account>() {
          @Override
          public void write(Kryo unused, Output out, Account account) {
            out.writeString(account.region());
            out.writeLong(account.number(), true);
          }

          @Override
          public Account read(Kryo unused, Input in, Class<Account> type) {
            return new Account(in.readString(), in.readLong(true));
          }
        });
    kryo.register(
        Sale.class,
        new Serializer<Sale>() {
          @Override
          public void write(Kryo unused, Output out, Sale sale) {
            out.writeLong(sale.cents(), true);
            out.writeInt(sale.items(), true);
          }

          @Override
          public Sale read(Kryo unused, Input in, Class<Sale> type) {
            return new Sale(in.readLong(true), in.readInt(true));
          }
        });
  }
}
