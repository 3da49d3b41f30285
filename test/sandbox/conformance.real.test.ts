// The real cloud judges the expectations that the sandbox is held to.
import "./cinder.test.ts";
import "./glance.test.ts";
import "./keystone.test.ts";
import "./manila.test.ts";
import "./neutron-addressing.test.ts";
import "./neutron-common.test.ts";
import "./neutron-routing.test.ts";
import "./neutron-security.test.ts";
import "./nova.test.ts";
import "./octavia.test.ts";
