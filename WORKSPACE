workspace(name = "fathom")

load("//third_party:repositories.bzl", "fathom_repositories")

fathom_repositories()
