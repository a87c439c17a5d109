#include "core/secrets.hpp"

#include <gtest/gtest.h>

#include <map>

namespace flowtrack::test {
namespace {

TEST(Secrets, AreHiddenWhateverTheyHold) {
  for (const auto& [url, shown] : std::map<std::string, std::string>{
           {"rtsp://cam:554/live", "rtsp://cam:554/live"},
           {"udp://@239.0.0.1:1234", "udp://@239.0.0.1:1234"},
           {"rtsp://token@cam/1", "rtsp://***@cam/1"},
           {"rtsp://me:p@s s/w:rd@cam/1", "rtsp://***@cam/1"},
           {"rtsp://me:YWI=@cam/1?a=b", "rtsp://***@cam/1?***"},
           {"rtsp:/me:pw@cam/1", "rtsp:/***@cam/1"},
           {"me:pw@cam/1", "***@cam/1"},
           {"http://cam/v.cgi?loginuse=me&loginpas=a&b", "http://cam/v.cgi?***"},
           {"http://cam/v?YWI==", "http://cam/v?***"},
           {"rtsp://cam/user=me&password=pw.sdp", "rtsp://cam/user=***"},
           {"http://cam/v?user=me@home&pass=pw", "http://***"},
           {"http://me:what?@cam/v", "http://***"},
           {"http://", "http://"}}) {
    EXPECT_TRUE(looks_like_url(url)) << url;
    EXPECT_EQ(without_secrets(url), shown);
  }
}

TEST(Secrets, LeaveTheRestOfAMessage) {
  EXPECT_EQ(without_secrets_in_urls("cannot open http://cam/v?***: no 'tcp://me:pw@cam' x=1"),
            "cannot open http://cam/v?***: no 'tcp://***@cam' x=1");
  EXPECT_EQ(
      without_words("no host me, no key a+b in a name", secret_words("http://me:x@c/?k=a%2Bb")),
      "no host ***, no key ***+*** in *** name");
}

}  // namespace
}  // namespace flowtrack::test
