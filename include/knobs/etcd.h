// Follows options that are kept in etcd. Link knobs::etcd.
//
//   absl::StatusOr<knobs::Subscription> watch = knobs::WatchEtcd(
//       {.endpoints = {"etcd-1:2379", "etcd-2:2379"}, .prefix = "/app/"});
//
//   $ etcdctl put /app/app_qps 50

#pragma once

#include "absl/status/statusor.h"
#include "knobs/etcd_options.h"  // IWYU pragma: export
#include "knobs/outcome.h"       // IWYU pragma: export
#include "knobs/provided.h"      // IWYU pragma: export
#include "knobs/subscription.h"  // IWYU pragma: export

KNOBS_INTERNAL_BEGIN_PUBLIC

// Returns once the first values are in force, or else with an error. Each etcd
// transaction is then one commit, as the provider "etcd PREFIX". The last
// values stay while etcd is away, and after the subscription ends. A forked
// child follows nothing until it calls this itself.
absl::StatusOr<Subscription> WatchEtcd(EtcdOptions options);

KNOBS_INTERNAL_END_PUBLIC
