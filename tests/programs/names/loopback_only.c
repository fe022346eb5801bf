/* Preloaded into debuginfod, which has no option to listen on anything less than every interface. */

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int descriptor, const struct sockaddr* address, socklen_t size) {
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
  if (address->sa_family == AF_INET) {
    v4 = *(const struct sockaddr_in*)address;
    v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address = (const struct sockaddr*)&v4;
  } else if (address->sa_family == AF_INET6) {
    /* The server's one socket serves both protocols, and this is 127.0.0.1 as IPv6 writes it. */
    const struct in6_addr mapped = {.s6_addr = {[10] = 0xff, [11] = 0xff, [12] = 127, [15] = 1}};
    v6 = *(const struct sockaddr_in6*)address;
    v6.sin6_addr = mapped;
    address = (const struct sockaddr*)&v6;
  }
  return (int)syscall(SYS_bind, descriptor, address, size);
}
