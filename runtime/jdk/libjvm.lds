/* The JDK's libraries find the rest in the object that PublishExports makes. */
{
  global: JNI_*;
  local: *;
};
