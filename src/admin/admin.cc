// Starts and ends the admin, of which a process has at most one.

#include "knobs/admin.h"

#include <pthread.h>
#include <unistd.h>

#include <memory>
#include <set>
#include <utility>

#include "admin/requests.h"
#include "admin/socket_server.h"
#include "base/errors.h"
#include "base/locks.h"
#include "base/read_file.h"

KNOBS_INTERNAL_BEGIN
namespace {

// A request keeps these alive, since it may outlast the subscription.
struct AdminParts {
  std::shared_ptr<LiveWriter> writer;
  std::shared_ptr<RecentChanges> recent;
};

void ReportLostExpiry(bool has_expiry, std::string_view why) {
  if (!has_expiry) return;
  Config::Global()
      .SetProviderError(
          kAdminProvider,
          FailedPrecondition(Cat(why, ", so its values no longer expire")))
      .IgnoreError();
}

class Admin;
Mutex admin_mutex;  // Guards the pointer, and the parts that it leads to.
Admin* current_admin = nullptr;

class Admin {
 public:
  Admin() = default;
  Admin(const Admin&) = delete;

  ~Admin() {
    const NoCancellation no_cancellation;
    writer_thread_.reset();
    if (writer_ != nullptr) writer_->Close();
    if (server_ != nullptr) server_->Stop();
    listener_ = {};
    if (writer_ != nullptr)
      ReportLostExpiry(writer_->values().will_expire(), "the admin has ended");
    state_lock_.reset();
    const MutexLock lock(admin_mutex);
    if (current_admin == this) current_admin = nullptr;
  }

  absl::Status Start(const AdminOptions& options) {
    if (absl::Status status = BecomeCurrent(); !status.ok()) return status;
    std::set<std::string> writable;
    for (const std::string& name : options.writable) {
      const absl::StatusOr<AnyOption> option = Config::Global().Find(name);
      if (!option.ok()) return About(".writable", option.status());
      writable.emplace(option->name());
    }
    if (!options.socket.empty()) {
      auto server = SocketServer::Listen(options.socket);
      if (!server.ok())
        return About("socket " + Printable(options.socket.string()),
                     server.status());
      server_ = *std::move(server);
    }
    if (absl::Status status = Load(options.state_file, std::move(writable));
        !status.ok()) {
      return options.state_file.empty()
                 ? status
                 : About("state file " + Printable(options.state_file.string()),
                         status);
    }
    const auto recent = std::make_shared<RecentChanges>();
    listener_ = Config::Global().OnCommit(
        [recent, writer = writer_,
         process = process_](const std::vector<Change>& changes) {
          if (getpid() != process)
            return;  // A child may find their locks taken.
          recent->Add(changes);
          writer->NoteCommit();
        });
    {
      const MutexLock lock(admin_mutex);
      parts_ = {writer_, recent};
    }
    auto thread = BackgroundThread::Start(
        [writer = writer_](BackgroundThread& own) { writer->Run(own); },
        [writer = writer_] { writer->Interrupt(); });
    if (!thread.ok()) return thread.status();
    writer_thread_ = *std::move(thread);
    if (server_ == nullptr) return absl::OkStatus();
    return server_->Start([](AdminRequest request) {
      // The socket's mode has authorized the client already.
      request.authorize = [] { return ""; };
      return HandleAdmin(request);
    });
  }

  static AdminParts CurrentParts() {
    RegisterForkHandler();
    const MutexLock lock(admin_mutex);
    return current_admin != nullptr ? current_admin->parts_ : AdminParts();
  }

  // In a forked child the threads are gone, and may have held any lock.
  static void End(Admin* admin) {
    if (getpid() == admin->process_) delete admin;
  }

 private:
  static void RegisterForkHandler() {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] {
      // This installs the core's handlers, which must run before this one.
      Config::Global().NeedsRestart();
      pthread_atfork(nullptr, nullptr, [] {
        admin_mutex.ForgetHolder();
        const Admin* parent = std::exchange(current_admin, nullptr);
        if (parent != nullptr && parent->parts_.writer != nullptr)
          ReportLostExpiry(parent->parts_.writer->values().will_expire(),
                           "this process was forked");
      });
    });
  }

  absl::Status BecomeCurrent() {
    RegisterForkHandler();
    const MutexLock lock(admin_mutex);
    if (current_admin != nullptr)
      return AlreadyExists("this process has an admin already");
    current_admin = this;
    return absl::OkStatus();
  }

  absl::Status Load(std::filesystem::path file,
                    std::set<std::string> writable) {
    if (!file.empty()) {
      // A link to the file stays a link.
      std::error_code error;
      file = std::filesystem::weakly_canonical(os::AbsolutePath(file), error);
      if (error) return ErrnoStatus(error.value());
      auto lock = LockPath(file);
      if (!lock.ok()) return lock.status();
      state_lock_ = *std::move(lock);
    }
    const auto values = std::make_shared<LiveValues>(file, std::move(writable));
    absl::Status status = values->Load();
    if (status.ok()) writer_ = std::make_shared<LiveWriter>(values);
    return status;
  }

  const pid_t process_ = getpid();
  AdminParts parts_;
  std::unique_ptr<Descriptor> state_lock_;
  Subscription listener_;
  std::shared_ptr<SocketServer> server_;
  std::shared_ptr<LiveWriter> writer_;
  std::shared_ptr<void> writer_thread_;
};

}  // namespace
KNOBS_INTERNAL_END

KNOBS_INTERNAL_BEGIN_PUBLIC

absl::StatusOr<Subscription> ServeAdmin(const AdminOptions& options) {
  const internal::NoCancellation no_cancellation;
  std::shared_ptr<internal::Admin> admin(new internal::Admin,
                                         &internal::Admin::End);
  if (absl::Status status = admin->Start(options); !status.ok())
    return internal::About("ServeAdmin", status);
  return internal::Access::Make<Subscription>(std::move(admin));
}

AdminReply HandleAdmin(const AdminRequest& request) {
  const internal::NoCancellation no_cancellation;
  const internal::AdminParts parts = internal::Admin::CurrentParts();
  return AnswerRequest(request, parts.writer.get(), parts.recent.get());
}

KNOBS_INTERNAL_END_PUBLIC
