package dev.filbert.web;

import io.vertx.ext.web.RoutingContext;

/** Who may call the API. The {@code require} methods pass a request on, or refuse it. */
interface Access {
  /** For routes that an application has mounted behind its own authentication. */
  Access GRANTED_BY_APPLICATION =
      new Access() {
        @Override
        public boolean isFull(RoutingContext request) {
          return true;
        }

        @Override
        public boolean hasSessions() {
          return false;
        }
      };

  boolean isFull(RoutingContext request);

  boolean hasSessions();

  default void signIn(RoutingContext request) {
    request.fail(404);
  }

  default void signOut(RoutingContext request) {
    request.fail(404);
  }

  default void issueCode(RoutingContext request) {
    request.fail(404);
  }

  default void requireFull(RoutingContext request) {
    if (!isFull(request)) {
      throw Credentials.refusal(request);
    }
    request.next();
  }

  default void requireFullOrWatcher(RoutingContext request) {
    if (isFull(request)) {
      request.next();
    } else {
      Credentials.requireWatcher(request);
    }
  }
}
