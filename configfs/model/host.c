// SPDX-License-Identifier: GPL-2.0
/* Converts between a host as people name it and the ACL that admits it. */
#include "model/host.h"

static const char *const match_words[] = {
	[HOST_PORT_ID] = "port_id",
	[HOST_GUID] = "guid",
	[HOST_SUBNET] = "source",
};

static struct host host_from_subnet(const struct srpt_source *subnet)
{
	struct host host = { HOST_SUBNET, id_from_addr(&subnet->addr), *subnet };

	/*
	 * Two subnets that start at one address need different ACL names, so the
	 * prefix length goes into the name. Inverting the first byte keeps that
	 * name apart from the ACL of any single address.
	 */
	if (subnet->prefix_len < 128)
		host.id.high ^= 0xff00000000000000ULL | (uint64_t)subnet->prefix_len << 48;
	return host;
}

bool host_parse(const char *text, struct host *host)
{
	struct srpt_source subnet;
	struct id128 id;

	*host = (struct host){ .kind = HOST_GUID };
	if (guid_parse(text, &host->id.low))
		return true;
	if (id_parse(text, &id)) {
		if (id_is_gid(id)) {
			host->id.low = id.low;
			return true;
		}
		/*
		 * Logs print a port ID in IPv6 notation. With a zero extension it
		 * cannot be a real address.
		 */
		if (!srpt_subnet_parse(text, &subnet) || (!id.high && id.low >> 48)) {
			*host = (struct host){ .kind = HOST_PORT_ID, .id = id };
			return true;
		}
	}
	if (!srpt_source_parse(text, &subnet))
		return false;
	*host = host_from_subnet(&subnet);
	return true;
}

char *host_format(const struct host *host)
{
	if (host->kind == HOST_SUBNET)
		return source_format(&host->subnet);
	return host->kind == HOST_GUID ? guid_format(host->id.low) : id_format(host->id);
}

bool host_covers(const struct host *host, const char *initiator, const char *peer)
{
	struct srpt_source address;
	struct id128 id;

	if (host->kind == HOST_SUBNET)
		return peer && srpt_subnet_parse(peer, &address) &&
		       srpt_subnet_covers(&host->subnet, &address.addr);
	return initiator && id_parse(initiator, &id) && id.low == host->id.low &&
	       (host->kind == HOST_GUID || id.high == host->id.high);
}

struct acl *acl_add_host(struct target *target, const struct host *host)
{
	__autofree char *id = id_format(host->id);
	struct acl *acl = acl_add(target, id);

	if (!acl)
		return NULL;
	attrs_set(&acl->attrs, attr_find(acl_attrs, "match"), match_words[host->kind]);
	if (host->kind == HOST_SUBNET) {
		__autofree char *source = source_format(&host->subnet);

		attrs_set(&acl->attrs, attr_find(acl_attrs, "source"), source);
	}
	return acl;
}

struct acl *acl_find_host(const struct target *target, const struct host *host)
{
	__autofree char *id = id_format(host->id);

	return acl_find(target, id);
}

bool acl_to_host(const struct acl *acl, struct host *host)
{
	const char *match = attrs_value(&acl->attrs, attr_find(acl_attrs, "match"));
	__autofree char *guid = NULL;
	const char *text = acl->id;
	struct id128 id;

	if (!id_parse(acl->id, &id))
		return false;
	if (str_eq(match, match_words[HOST_GUID])) {
		guid = guid_format(id.low);
		text = guid;
	} else if (str_eq(match, match_words[HOST_SUBNET])) {
		text = attrs_get(&acl->attrs, "source");
	}
	return text && host_parse(text, host) && str_eq(match, match_words[host->kind]) &&
	       host->id.high == id.high && host->id.low == id.low;
}

char *acl_host_text(const struct acl *acl)
{
	struct host host;

	return acl_to_host(acl, &host) ? host_format(&host) : xstrdup(acl->id);
}

char *acl_title(const struct acl *acl)
{
	const char *label = attrs_get(&acl->attrs, "label");

	return label ? xstrdup(label) : acl_host_text(acl);
}
