#include <XProtocol/XProtocol.hh>
#include <XrdCl/XrdClDefaultEnv.hh>
#include <XrdCl/XrdClFile.hh>
#include <algorithm>
#include <cmath>
#include <deque>
#include <format>
#include <future>

#include "io/access/fetcher/addresses.h"
#include "io/access/fetcher/session.h"

namespace hepherd::fetch {
namespace {

using Status = XrdCl::XRootDStatus;

constexpr int most_xrootd_redirects = 16, most_replicas = 4;
/// What any server takes in one vector read.
constexpr std::size_t most_chunks = 1024, most_chunk_bytes = (256 << 10) - 16;

std::uint16_t whole_seconds(double seconds) {
  return static_cast<std::uint16_t>(std::clamp(std::ceil(seconds), 1.0, 60'000.0));
}

/// The answer to one request, which must not outlive it.
class Reply final : public XrdCl::ResponseHandler {
 public:
  /// Takes what sending the request returned.
  void sent(const Status& status) {
    if (!status.IsOK()) HandleResponse(new Status(status), nullptr);
  }
  void HandleResponse(Status* status, XrdCl::AnyObject* content) override {
    content_.reset(content);
    auto promise = std::move(promise_);  // once it is kept, this object may go
    promise.set_value(*std::unique_ptr<Status>(status));
  }

  const Status& wait() const { return status_.get(); }
  template <class Content>
  Content& content() const {
    Content* found = nullptr;
    content_->Get(found);
    return *found;
  }

 private:
  std::promise<Status> promise_;
  std::shared_future<Status> status_ = promise_.get_future();
  std::unique_ptr<XrdCl::AnyObject> content_;
};

/// The client's own parameters name credentials' files, so neither a job nor a server may set them.
XrdCl::URL::ParamsMap for_server(XrdCl::URL::ParamsMap parameters) {
  std::erase_if(parameters, [](const auto& each) {
    return each.first.starts_with("xrd.") || each.first.starts_with("xrdcl.");
  });
  return parameters;
}

XrdCl::URL redirected(const XrdCl::URL& from, const std::string& location) {
  XrdCl::URL to(location);
  const std::string& scheme = to.GetProtocol();
  if (!to.IsValid() || !(scheme.starts_with("root") || scheme.starts_with("xroot"))) {
    throw Error("remote_error", "it redirects to no valid root URL.");
  }
  if (from.IsSecure()) to.SetProtocol("roots");
  if (to.GetUserName().empty()) to.SetUserName(from.GetUserName());
  if (to.GetPath().empty()) to.SetPath(from.GetPath());
  auto parameters = to.GetParams();
  parameters.insert(from.GetParams().begin(), from.GetParams().end());
  to.SetParams(parameters);
  return to;
}

/// XrdCl would follow redirects and reconnect by itself, past the plan's hosts and with the first
/// server's credentials. So it is told not to.
class XrootdSession final : public Session {
 public:
  XrootdSession(const Plan& plan, const XrdCl::URL& url)
      : plan_(plan), url_(url), server_{url.GetHostName(), url.GetPort()} {
    for (char& letter : server_.host) letter = static_cast<char>(std::tolower(letter));
    file_.SetProperty("FollowRedirects", "false");
    file_.SetProperty("ReadRecovery", "false");
  }
  ~XrootdSession() override { std::ignore = file_.Close(1); }

  /// Empty if the file is open; otherwise where to ask instead.
  std::optional<XrdCl::URL> open() {
    if (plan_.check(server_)) require_public(server_);
    const Status status = file_.Open(with_credentials(), XrdCl::OpenFlags::Read,
                                     XrdCl::Access::None, whole_seconds(plan_.timeout_seconds));
    if (status.code == XrdCl::errRedirect) return redirected(url_, status.GetErrorMessage());
    check(status);
    Reply reply;
    reply.sent(file_.Stat(false, &reply, long_seconds()));
    check(reply.wait());
    size = reply.content<XrdCl::StatInfo>().GetSize();
    stamp = stamp_of(reply.content<XrdCl::StatInfo>());
    return std::nullopt;
  }

  void read(Gaps& gaps) override {
    const std::vector<Gap> wanted = gaps.open();
    std::vector<XrdCl::ChunkList> lists(1);
    for (const auto& [position, into] : wanted) {
      for (std::size_t at = 0; at < into.size(); at += most_chunk_bytes) {
        if (lists.back().size() == most_chunks) lists.emplace_back();
        lists.back().emplace_back(position + at, std::min(into.size() - at, most_chunk_bytes),
                                  &into[at]);
      }
    }
    // All are on their way at once, and last the question whether the file is still the same.
    std::deque<Reply> replies(lists.size() + 1);
    for (std::size_t i = 0; i < lists.size(); ++i) {
      replies[i].sent(file_.VectorRead(lists[i], nullptr, &replies[i], long_seconds()));
    }
    Reply& state = replies.back();
    state.sent(file_.Stat(true, &state, long_seconds()));
    for (const Reply& reply : replies) reply.wait();
    if (state.wait().IsOK()) {
      const auto& now = state.content<XrdCl::StatInfo>();
      if (now.GetSize() != size || stamp.contradicts(stamp_of(now))) throw changed();
    }
    std::uint64_t bytes = 0;
    for (std::size_t i = 0; i < lists.size(); ++i) {
      // Opening it again tells whether there is more to it.
      if (!replies[i].wait().IsOK()) throw Setback(server_, cause_of(replies[i].wait()));
      bytes += replies[i].content<XrdCl::VectorReadInfo>().GetSize();
    }
    if (bytes != gaps.missing_bytes()) throw Setback(server_, "its answer was cut short");
    for (const Gap& gap : wanted) gaps.close(gap);
  }

 private:
  /// For a request as a whole. A connection that is silent is given up sooner.
  std::uint16_t long_seconds() const { return whole_seconds(10 * plan_.timeout_seconds); }

  Stamp stamp_of(const XrdCl::StatInfo& info) const {
    return {server_.text(), "", std::to_string(info.GetModTime())};
  }

  /// XrdCl looks for credentials by itself, so it is only let use the kinds that this server gets.
  std::string with_credentials() {
    const Credential* token = plan_.token_for(server_);
    const Credential* proxy = plan_.proxy_for(server_);
    auto parameters = for_server(url_.GetParams());
    const auto name_file = [&](const char* key, const std::string& path) {
      if (!path.empty() && path.find_first_of("&=?# ") == std::string::npos) parameters[key] = path;
    };
    if (token != nullptr) name_file("xrd.ztn", token->token_file);
    if (proxy != nullptr) name_file("xrd.gsiusrpxy", proxy->proxy_file);
    parameters["xrd.wantprot"] = std::format(
        "{}{}krb5,sss,unix,host", token != nullptr ? "ztn," : "", proxy != nullptr ? "gsi," : "");
    offered_ = describe_offer(token != nullptr, proxy != nullptr);
    XrdCl::URL url = url_;
    url.SetParams(parameters);
    return url.GetURL();
  }

  static std::string cause_of(const Status& status) { return cleaned(status.ToStr()); }

  void check(const Status& status) const {
    if (status.IsOK()) return;
    const std::string cause = cause_of(status);
    if (status.code == XrdCl::errAuthFailed || status.code == XrdCl::errLoginFailed) {
      throw denied(plan_, server_, cause, offered_);
    }
    if (status.code == XrdCl::errTlsError && status.IsFatal()) {
      throw untrusted(server_, cause);
    }
    if (status.code != XrdCl::errErrorResponse) throw Setback(server_, cause);
    switch (status.errNo) {
      case kXR_NotFound:
        throw Error("missing_file", std::format("{} has no such file.", server_.text()));
      case kXR_NotAuthorized:
      case kXR_AuthFailed:
      case kXR_TLSRequired:
        if (url_.GetPath().starts_with('/')) throw denied(plan_, server_, cause, offered_);
        throw Error("remote_error", std::format("{} refuses it ({}). An absolute path comes after "
                                                "two slashes: root://HOST//PATH.",
                                                server_.text(), cause));
      case kXR_ArgInvalid:
      case kXR_ArgTooLong:
      case kXR_isDirectory:
      case kXR_NotFile:
      case kXR_Unsupported:
        throw Error("remote_error",
                    std::format("{} refuses it ({}). Check the URL.", server_.text(), cause));
      default:
        throw Setback(server_, cause);
    }
  }

  const Plan& plan_;
  XrdCl::URL url_;
  Server server_;
  std::string offered_;
  XrdCl::File file_{false};  // with no plug-in
};

/// `last_host` is set to where the last redirect led.
std::shared_ptr<Session> open_replica(const Plan& plan, XrdCl::URL url, std::string& last_host) {
  for (int redirects = 0; redirects <= most_xrootd_redirects; ++redirects) {
    auto session = std::make_shared<XrootdSession>(plan, url);
    const auto next = session->open();
    if (!next) return session;
    url = *next;
    last_host = url.GetHostName();
  }
  throw Error("remote_error",
              std::format("it is redirected over {} times.", most_xrootd_redirects));
}

}  // namespace

void prepare_xrootd(const Plan& plan) {
  // XrdCl would put it into every TLS handshake, and fail them all for one that is no good.
  const auto is_proxy = [](const Credential& each) { return !each.proxy_file.empty(); };
  if (std::ranges::none_of(plan.credentials, is_proxy)) ::unsetenv("X509_USER_PROXY");
  XrdCl::Env& settings = *XrdCl::DefaultEnv::GetEnv();
  settings.PutInt("ConnectionWindow", whole_seconds(plan.timeout_seconds));
  settings.PutInt("StreamTimeout", whole_seconds(plan.timeout_seconds));
  settings.PutInt("TimeoutResolution", 1);
  settings.PutInt("ConnectionRetry", 1);
  settings.PutInt("StreamErrorWindow", 0);  // else one failure would stand for half an hour
  settings.PutInt("MetalinkProcessing", 0);
}

std::shared_ptr<Session> open_xrootd(const Plan& plan, const std::string& url) {
  XrdCl::URL start(url);
  if (!start.IsValid()) throw Error("remote_error", "it is no valid root URL.");
  // A redirector that is told which servers have failed names another. When it has none left it
  // says that there is no such file, which a job could skip; so an earlier failure counts first.
  std::exception_ptr telling;
  for (int replicas = 1;; ++replicas) {
    std::string failed_host;
    try {
      return open_replica(plan, start, failed_host);
    } catch (const Error& error) {
      if (!telling && error.code() != "missing_file") telling = std::current_exception();
      if (failed_host.empty() || replicas == most_replicas) {
        std::rethrow_exception(telling ? telling : std::current_exception());
      }
    }
    auto parameters = start.GetParams();
    parameters["tried"] += (parameters["tried"].empty() ? "" : ",") + failed_host;
    start.SetParams(parameters);
  }
}

}  // namespace hepherd::fetch
