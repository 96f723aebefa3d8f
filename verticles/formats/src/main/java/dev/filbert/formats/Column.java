package dev.filbert.formats;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** How a record component is stored. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Column {
  /** The column's name. The default is the component's. */
  String value() default "";

  /**
   * The digits after the point that Parquet stores: 0 to 38 for a {@code BigDecimal} (18 by
   * default), and 3, 6 or 9 for the seconds of a time (6 by default).
   */
  int scale() default -1;
}
