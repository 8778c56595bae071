"""Compiles the Java programs that tests and benchmarks use."""

def java_jar(name, srcs, javacopts = [], **kwargs):
    """Makes NAME.jar from Java sources, with their debug tables, for a target's `data`."""
    native.genrule(
        name = name,
        srcs = srcs,
        outs = [name + ".jar"],
        cmd = " && ".join([
            "classes=$$(mktemp -d)",
            "javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -g -encoding UTF-8 -nowarn %s -d $$classes $(SRCS)" % " ".join(javacopts),
            "jar --create --no-manifest --no-compress --file $@ -C $$classes .",
            "rm -r $$classes",
        ]),
        **kwargs
    )
