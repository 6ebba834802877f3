<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS repeats a missed announcement or message after 3 s, and starting nodes miss many.
     The tests repeat sooner. Nothing else changes, and the benchmarks keep the defaults. -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="quick" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <initialAnnouncements>
            <count>15</count>
            <period><sec>0</sec><nanosec>100000000</nanosec></period>
          </initialAnnouncements>
          <leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
  <data_writer profile_name="quick" is_default_profile="true">
    <times>
      <heartbeat_period><sec>0</sec><nanosec>100000000</nanosec></heartbeat_period>
    </times>
  </data_writer>
</profiles>
