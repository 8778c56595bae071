// A JVM in a child process that runs java/Worker.java, and the folder that such processes share.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "bench/engine/bench.h"

namespace fathom::bench {

enum class Side : uint8_t { kOn, kOff, kHotSpot };

// A temporary folder with the workers' classes and the listings that they write.
class Workspace {
 public:
  static absl::StatusOr<std::unique_ptr<Workspace>> Create();
  ~Workspace();

  std::string jar() const { return folder_ + "/worker.jar"; }
  std::string ListingPath(Side side) const { return folder_ + "/" + kSideNames[static_cast<int>(side)]; }
  std::string ReadListing(Side side) const;

 private:
  explicit Workspace(std::string folder) : folder_(std::move(folder)) {}

  const std::string folder_;
};

struct Reply {
  double seconds = 0;
  int64_t checksum = 0;
};

class Worker {
 public:
  static absl::StatusOr<std::unique_ptr<Worker>> Start(Side side, const Subject& subject,
                                                       const Settings& settings, const Workspace& workspace);
  // Ends the process.
  ~Worker();

  // SCALAR, FIXED or SIZED.
  const std::string& kind() const { return kind_; }
  absl::StatusOr<Reply> Run(const std::string& mode, int size, int count);

 private:
  Worker(Side side, pid_t process, int socket)
      : side_(side), process_(process), replies_(fdopen(socket, "r")) {}

  absl::StatusOr<std::string> ReadLine();

  const Side side_;
  const pid_t process_;
  FILE* const replies_;
  std::string kind_;
};

}  // namespace fathom::bench
