/* The JDK's libraries find the rest in the object that PublishExports makes. They ask this one for its version. */
SUNWprivate_1.1 {
  global: JNI_*;
  local: *;
};
