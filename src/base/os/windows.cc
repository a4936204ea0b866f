// os.h for 64-bit Windows. It calls only the wide functions, so the system's
// code page never matters.

#ifdef _WIN32

#undef NOMINMAX
#define NOMINMAX
#include <windows.h>
// These need windows.h first.
#include <io.h>
#include <process.h>
#include <psapi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "absl/algorithm/container.h"
#include "base/errors.h"
#include "base/os/os.h"
#include "knobs/internal/this_thread.h"

// Windows passes addresses as integers, and its runtime has reserved names.
// NOLINTBEGIN(performance-no-int-to-ptr,bugprone-reserved-identifier)

// The C runtime describes each module's thread-local storage here.
extern "C" const IMAGE_TLS_DIRECTORY _tls_used;

// Returns the wide command line, split by the C runtime's own rules.
#ifdef _MSC_VER
#include <corecrt_startup.h>
static wchar_t** WideArgv() {
  _configure_wide_argv(_crt_argv_unexpanded_arguments);
  return __wargv;
}
#else
extern "C" int _dowildcard;
extern "C" int __wgetmainargs(int*, wchar_t***, wchar_t***, int, int*);
static wchar_t** WideArgv() {
  int count = 0;
  int new_mode = 0;
  wchar_t** arguments = nullptr;
  wchar_t** variables = nullptr;
  __wgetmainargs(&count, &arguments, &variables, _dowildcard, &new_mode);
  return arguments;
}
#endif

KNOBS_INTERNAL_BEGIN

ThreadStatePlace thread_state_place;

// Windows cannot cancel a thread.
NoCancellation::NoCancellation() = default;
NoCancellation::~NoCancellation() {}

namespace os {
namespace {

// The loader gives each thread a copy of this section. That is how MSVC
// compiles thread_local. MinGW instead makes a call for each use, and frees the
// variable before the thread's cleanups can run.
KNOBS_INTERNAL_IN_SECTION(".tls$KNOBS", read, write)
ThreadState new_threads_state;

// The loader calls this before the module's constructors, and as each thread
// exits. A fiber-local slot's callback would follow fibers, not threads.
void NTAPI OnLoaderEvent(void* /*module*/, DWORD event, void* /*unused*/) {
  if (event == DLL_PROCESS_ATTACH) {
    thread_state_place = {
        *reinterpret_cast<const DWORD*>(_tls_used.AddressOfIndex),
        reinterpret_cast<uintptr_t>(&new_threads_state) -
            _tls_used.StartAddressOfRawData};
  }
  if (event == DLL_THREAD_DETACH) ThisThread().RunCleanups();
}
// Callbacks run in the order of their sections, so the C runtime's are first.
KNOBS_INTERNAL_IN_SECTION(".CRT$XLK", read)
const PIMAGE_TLS_CALLBACK kOnLoaderEvent = &OnLoaderEvent;

// Other copies of knobs find this by its section, whatever their version. It is
// null until this copy has an option.
using HasOption = std::atomic<bool (*)(const char* name)>;
KNOBS_INTERNAL_IN_SECTION(".knobs", read, write) HasOption this_copy{nullptr};

std::wstring Widen(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  wide.resize(static_cast<size_t>(MultiByteToWideChar(
      CP_UTF8, 0, text.data(), static_cast<int>(text.size()), wide.data(),
      static_cast<int>(wide.size()))));
  return wide;
}

std::string Narrow(std::wstring_view wide) {
  std::string text(4 * wide.size(), '\0');
  text.resize(static_cast<size_t>(WideCharToMultiByte(
      CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), text.data(),
      static_cast<int>(text.size()), nullptr, nullptr)));
  return text;
}

template <typename Char>
bool IsAscii(std::basic_string_view<Char> text) {
  return std::all_of(text.begin(), text.end(),
                     [](Char c) { return (c & ~0x7f) == 0; });
}

// Returns the text that `fill` writes, which gives its length, or a larger size
// to try again with.
std::string TextFrom(absl::FunctionRef<DWORD(wchar_t* out, DWORD size)> fill) {
  std::wstring wide;
  DWORD length = MAX_PATH;
  do {
    wide.resize(length + wide.size());
    length = fill(wide.data(), static_cast<DWORD>(wide.size()));
  } while (length >= wide.size());
  return Narrow({wide.data(), length});
}

absl::Status WindowsStatus(DWORD error = GetLastError()) {
  if (error == ERROR_SHARING_VIOLATION || error == ERROR_LOCK_VIOLATION)
    return Error(absl::StatusCode::kUnavailable, "another program has it open");
  return SystemStatus({static_cast<int>(error), std::system_category()});
}

struct Close {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using File = std::unique_ptr<void, Close>;

constexpr DWORD kShareAll =
    FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

// Returns null on an error.
File Open(const std::string& path, DWORD access, DWORD share = kShareAll,
          DWORD how = OPEN_EXISTING, DWORD flags = 0) {
  HANDLE handle = CreateFileW(Widen(path).c_str(), access, share, nullptr, how,
                              flags, nullptr);
  return File(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

// This opens a directory too.
File OpenToAsk(const std::string& path) {
  return Open(path, 0, kShareAll, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

FileInfo InfoOf(const File& file) {
  BY_HANDLE_FILE_INFORMATION found = {};
  if (!file || GetFileInformationByHandle(file.get(), &found) == 0) return {};
  return {(found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0
              ? FileInfo::Is::kDirectory
              : FileInfo::Is::kFile,
          uint64_t{found.nFileIndexHigh} << 32U | found.nFileIndexLow,
          found.dwVolumeSerialNumber,
          (found.dwFileAttributes & FILE_ATTRIBUTE_HIDDEN) != 0};
}

const IMAGE_NT_HEADERS* HeadersOf(HMODULE module) {
  return reinterpret_cast<const IMAGE_NT_HEADERS*>(
      reinterpret_cast<const char*>(module) +
      reinterpret_cast<const IMAGE_DOS_HEADER*>(module)->e_lfanew);
}

// Returns null if no module holds `address`.
HMODULE ModuleAt(const void* address,
                 DWORD how = GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | how,
                     static_cast<const wchar_t*>(address), &module);
  return module;
}

// Returns the copies in the other modules that are loaded now.
std::vector<const HasOption*> FindOtherCopies() {
  DWORD bytes = 0;
  K32EnumProcessModules(GetCurrentProcess(), nullptr, 0, &bytes);
  std::vector<HMODULE> modules(bytes / sizeof(HMODULE));
  K32EnumProcessModules(GetCurrentProcess(), modules.data(), bytes, &bytes);
  std::vector<const HasOption*> copies;
  for (HMODULE listed : modules) {
    // The new reference keeps another thread from unloading the module.
    HMODULE module = listed != nullptr ? ModuleAt(listed, 0) : nullptr;
    if (module == nullptr) continue;
    const IMAGE_NT_HEADERS* headers = HeadersOf(module);
    for (const IMAGE_SECTION_HEADER& section :
         absl::MakeConstSpan(IMAGE_FIRST_SECTION(headers),
                             headers->FileHeader.NumberOfSections)) {
      const auto* copy = reinterpret_cast<const HasOption*>(
          reinterpret_cast<const char*>(module) + section.VirtualAddress);
      if (std::memcmp(section.Name, ".knobs", sizeof ".knobs") == 0 &&
          copy != &this_copy)
        copies.push_back(copy);
    }
    FreeLibrary(module);
  }
  return copies;
}

struct Line {
  std::vector<std::string> in_argv;
  std::vector<std::string> utf8;
};

// Returns none if argv has them right, or if the program has no narrow argv.
Line LineOfProcess() {
  Line all;
  if (IsAscii<wchar_t>(GetCommandLineW()) || __argv == nullptr) return all;
  for (char** one = __argv; *one != nullptr; ++one)
    all.in_argv.emplace_back(*one);
  for (wchar_t** one = WideArgv(); one != nullptr && *one != nullptr; ++one)
    all.utf8.push_back(Narrow(*one));
  return all;
}

// Seeks each argument in the process's line, onwards from the one before it.
// The program may have dropped some, moved some, and added others.
std::vector<const char*> Match(std::vector<const char*> arguments,
                               const Line& all, bool backwards) {
  const auto in_order = [=](size_t i, size_t size) {
    return backwards ? size - 1 - i % size : i % size;
  };
  for (size_t given = 0, next = 0; given < arguments.size(); ++given) {
    const char*& argument = arguments[in_order(given, arguments.size())];
    for (size_t i = next; i < next + all.utf8.size(); ++i) {
      const size_t at = in_order(i, all.utf8.size());
      if (all.in_argv[at] != argument && all.utf8[at] != argument) continue;
      argument = all.utf8[at].c_str();
      next = i + 1;
      break;
    }
  }
  return arguments;
}

// A writer that has the file open refuses a reader who shares it with no
// writer. That reader refuses a new writer too, so this asks only when it must.
class SharingProbe final : public OpenWriters {
 public:
  bool WasBusy(const std::string& real_path, std::optional<size_t> bytes_read,
               bool is_changing) override {
    if (!is_changing) return false;
    const File file =
        Open(real_path, GENERIC_READ, kShareAll ^ FILE_SHARE_WRITE);
    if (!file) return GetLastError() == ERROR_SHARING_VIOLATION;
    // A writer may have finished since the file was read.
    return bytes_read && GetFileSize(file.get(), nullptr) != *bytes_read;
  }
};

SRWLOCK* Native(Mutex& mutex) { return reinterpret_cast<SRWLOCK*>(&mutex); }

}  // namespace

void Lock(Mutex& mutex) { AcquireSRWLockExclusive(Native(mutex)); }
bool TryLock(Mutex& mutex) {
  return TryAcquireSRWLockExclusive(Native(mutex)) != 0;
}
void Unlock(Mutex& mutex) { ReleaseSRWLockExclusive(Native(mutex)); }
void WakeAll(Condition& condition) {
  WakeAllConditionVariable(reinterpret_cast<CONDITION_VARIABLE*>(&condition));
}

void Wait(Condition& condition, Mutex& mutex,
          std::optional<std::chrono::nanoseconds> at_most) {
  DWORD time = INFINITE;
  if (at_most.has_value()) {
    time = static_cast<DWORD>(std::clamp<int64_t>(
        std::chrono::ceil<std::chrono::milliseconds>(*at_most).count(), 0,
        INFINITE - 1));
  }
  SleepConditionVariableSRW(reinterpret_cast<CONDITION_VARIABLE*>(&condition),
                            Native(mutex), time, 0);
}

absl::StatusOr<EndThread> StartThread(std::function<void()> body) {
  using Body = std::function<void()>;
  const auto run = [](void* given) -> unsigned {
    const std::unique_ptr<Body> own(static_cast<Body*>(given));
    (*own)();
    return 0;
  };
  auto* const given = new Body(std::move(body));
  auto* const thread = reinterpret_cast<HANDLE>(
      _beginthreadex(nullptr, 0, run, given, 0, nullptr));
  if (thread == nullptr) {
    absl::Status error = ErrnoStatus();
    delete given;
    return error;
  }
  return [thread](bool wait) {
    if (wait) WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
  };
}

// OnLoaderEvent always does. This use keeps the linker from dropping it.
void RunCleanupsAtThreadExit() {
  [[maybe_unused]] const auto* volatile used = &kOnLoaderEvent;
}

uint64_t ProcessId() { return GetCurrentProcessId(); }

void AtFork(void (* /*before*/)(), void (* /*in_parent*/)(),
            void (* /*in_child*/)()) {}

// A console would take bytes to be in its own code page.
absl::Status Print(std::string_view text, std::FILE* stream) {
  auto* const console = reinterpret_cast<HANDLE>(
      _isatty(_fileno(stream)) != 0 ? _get_osfhandle(_fileno(stream)) : 0);
  DWORD unused = 0;
  if (GetConsoleMode(console, &unused) == 0) {
    const bool ok =
        std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
        std::fflush(stream) == 0;
    return ok ? absl::OkStatus() : ErrnoStatus();
  }
  std::fflush(stream);
  const std::wstring wide = Widen(text);
  const bool ok =
      WriteConsoleW(console, wide.data(), static_cast<DWORD>(wide.size()),
                    &unused, nullptr) != 0;
  return ok ? absl::OkStatus() : WindowsStatus();
}

// argv is in the system's code page, with "?" for what that lacks. So two
// arguments may look alike there, or a wide space may have split one.
absl::StatusOr<std::vector<const char*>> Utf8Arguments(
    absl::Span<const char* const> given) {
  static const Line& all = *new Line(LineOfProcess());
  std::vector<const char*> arguments(given.begin(), given.end());
  if (!all.utf8.empty() && absl::c_equal(all.in_argv, given)) {
    arguments.clear();
    for (const std::string& one : all.utf8) arguments.push_back(one.c_str());
    return arguments;
  }
  if (all.in_argv.size() == all.utf8.size()) {
    std::vector<const char*> found = Match(arguments, all, /*backwards=*/false);
    if (absl::c_equal(found, Match(arguments, all, /*backwards=*/true),
                      std::equal_to<std::string_view>()))
      return found;
  }
  return InvalidArgument(
      "argv has lost letters that the system's code page lacks, and the "
      "program has changed it; give knobs the whole of argv, or UTF-8");
}

// Abseil calls the narrow functions, and has 1,024 bytes for a variable.
bool AbseilCanHandle(std::string_view text) {
  return IsAscii(text) && text.size() < 1024;
}

std::optional<std::string> GetVariable(const std::string& name) {
  const std::wstring wide = Widen(name);
  if (GetEnvironmentVariableW(wide.c_str(), nullptr, 0) == 0 &&
      GetLastError() == ERROR_ENVVAR_NOT_FOUND)
    return std::nullopt;
  return TextFrom([&](wchar_t* out, DWORD size) {
    return GetEnvironmentVariableW(wide.c_str(), out, size);
  });
}

// The C runtime has its own copy for getenv, in which no variable is empty.
absl::Status SetVariable(const std::string& name,
                         const std::optional<std::string>& text) {
  if (name.empty() || name.find('=') != std::string::npos)
    return ErrnoStatus(EINVAL);
  const std::wstring wide_name = Widen(name);
  const std::wstring wide_text = Widen(text.value_or(""));
  _wputenv_s(wide_name.c_str(), wide_text.c_str());
  const bool ok =
      SetEnvironmentVariableW(wide_name.c_str(),
                              text ? wide_text.c_str() : nullptr) != 0;
  return ok || !text ? absl::OkStatus() : WindowsStatus();
}

void ForEachVariable(
    absl::FunctionRef<void(std::string_view name, std::string_view text)> use) {
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(
      GetEnvironmentStringsW(), &FreeEnvironmentStringsW);
  for (const wchar_t* entry = block.get(); entry && *entry != L'\0';
       entry += std::wcslen(entry) + 1) {
    const std::string narrow = Narrow(entry);
    const std::string_view assignment = narrow;
    // Each drive's current directory is in a variable such as "=C:".
    const size_t equals = assignment.find('=', 1);
    if (equals == std::string_view::npos) continue;
    use(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
}

int CompareVariableNames(std::string_view a, std::string_view b) {
  return CompareStringOrdinal(Widen(a).c_str(), -1, Widen(b).c_str(), -1,
                              /*bIgnoreCase=*/TRUE) -
         CSTR_EQUAL;
}

std::optional<Module> FindModule(const void* address) {
  HMODULE program = GetModuleHandleW(nullptr);
  HMODULE module = address != nullptr ? ModuleAt(address) : program;
  if (module == nullptr) return std::nullopt;
  const auto start = reinterpret_cast<uintptr_t>(module);
  Module found = {start, start + HeadersOf(module)->OptionalHeader.SizeOfImage};
  if (module != program) {
    found.file = TextFrom([&](wchar_t* out, DWORD size) {
      return GetModuleFileNameW(module, out, size);
    });
  }
  return found;
}

void Pin(const Module& library) {
  ModuleAt(reinterpret_cast<const void*>(library.start),
           GET_MODULE_HANDLE_EX_FLAG_PIN);
}

// The DLLs that a program links have all their options before it has one.
bool AnotherCopyHas(const char* name, bool (*has_option)(const char* name)) {
  static const auto& others = *new std::vector<const HasOption*>(
      ModuleAt(&this_copy) == GetModuleHandleW(nullptr)
          ? FindOtherCopies()
          : std::vector<const HasOption*>());
  this_copy = has_option;
  return std::any_of(others.begin(), others.end(), [&](const HasOption* copy) {
    const auto has = copy->load();
    return has != nullptr && has(name);
  });
}

std::filesystem::path ToPath(std::string_view text) { return Widen(text); }
std::string ToText(const std::filesystem::path& path) {
  return Narrow(path.native());
}

std::string AbsolutePath(const std::string& path) {
  std::string whole = TextFrom([&](wchar_t* out, DWORD size) {
    return GetFullPathNameW(Widen(path).c_str(), size, out, nullptr);
  });
  if (EndsWith(whole, "\\") && !EndsWith(whole, ":\\")) whole.pop_back();
  return whole.empty() ? path : whole;
}

FileInfo Stat(const std::string& path, AtLink /*at_link*/) {
  // Opening a pipe would use it up.
  if (StartsWith(AbsolutePath(path), R"(\\.\)")) return {FileInfo::Is::kStream};
  return InfoOf(OpenToAsk(path));
}

absl::Status ReadBlocks(const std::string& path,
                        absl::FunctionRef<bool(std::string_view block)> take) {
  const File file = Open(path, GENERIC_READ);
  if (!file) return WindowsStatus();
  std::array<char, 65536> block;  // NOLINT(*-member-init): ReadFile fills it.
  DWORD size = 0;
  while (::ReadFile(file.get(), block.data(), DWORD{sizeof block}, &size,
                    nullptr) != 0) {
    if (size == 0 || !take({block.data(), size})) return absl::OkStatus();
  }
  return GetLastError() == ERROR_BROKEN_PIPE ? absl::OkStatus()
                                             : WindowsStatus();
}

absl::StatusOr<bool> StaysTheSameDirectory(const std::string& path,
                                           absl::FunctionRef<void()> read) {
  // While this is open, no other directory can have its number.
  const File held = OpenToAsk(path);
  if (!held) return WindowsStatus();
  read();
  return InfoOf(OpenToAsk(path)).inode == InfoOf(held).inode;
}

absl::Status WriteNewFile(const std::string& path, std::string_view contents,
                          unsigned /*mode*/) {
  const File file = Open(path, GENERIC_WRITE, 0, CREATE_NEW);
  DWORD written = 0;
  const bool ok =
      file &&
      WriteFile(file.get(), contents.data(),
                static_cast<DWORD>(contents.size()), &written, nullptr) != 0 &&
      FlushFileBuffers(file.get()) != 0;
  return ok ? absl::OkStatus() : WindowsStatus();
}

// Windows refuses while anyone has the old file open, as a reader or a virus
// scanner does for a moment. ReplaceFileW would not, but it takes two steps.
absl::Status Replace(const std::string& from, const std::string& to) {
  const ULONGLONG deadline = GetTickCount64() + 2000;
  while (MoveFileExW(Widen(from).c_str(), Widen(to).c_str(),
                     MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) == 0) {
    const DWORD error = GetLastError();
    if (error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION)
      return WindowsStatus(error);
    if (GetTickCount64() > deadline) {
      return Error(absl::StatusCode::kPermissionDenied,
                   "it is read-only, or another program has it open");
    }
    Sleep(1);
  }
  return absl::OkStatus();
}

// Replace has waited for the disk already.
absl::Status SyncDirectory(const std::string& /*path*/) {
  return absl::OkStatus();
}

std::unique_ptr<OpenWriters> OpenWriters::Make(
    std::chrono::nanoseconds /*patience*/) {
  return std::make_unique<SharingProbe>();
}

}  // namespace os
KNOBS_INTERNAL_END
// NOLINTEND(performance-no-int-to-ptr,bugprone-reserved-identifier)

#endif
